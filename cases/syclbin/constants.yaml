version: 1
title: Each image keeps its constants, and the linked bundle knows the last value
class: spec
rules: [prog-const-same-id]
search: [../inputs/modules]
steps:
  - syclbin: {name: a, state: input, modules: [{spirv: spec-const-a.spvasm}]}
  - syclbin: {name: b, state: input, modules: [{spirv: spec-const-b.spvasm}]}
  - compile: {name: a-object, bundle: a, constants: [{id: 7, u32: 0x5a5a0070}]}
  - compile: {name: b-object, bundle: b, constants: [{id: 7, u32: 0x5a5a0071}]}
  - link: {name: app, bundles: [b-object, a-object]}
    expect: {modules: {created: 1, inputs: [2]}, constants: [{id: 7, u32: 0x5a5a0070}]}
  - launch: {program: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
  - launch: {program: app, kernel: k_spec_b, args: [{u32: [0], expect: [0x5a5a0071], marker: true}]}
