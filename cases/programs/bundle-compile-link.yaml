version: 1
title: Embedded images are linked one by one, so their constants stay apart
class: spec
rules: [prog-count-1]
search: [../inputs/modules]
steps:
  - bundle: {name: a, inputs: [spec-const-a.spvasm]}
  - bundle: {name: b, inputs: [spec-const-b.spvasm]}
  - compile: {name: a-object, bundle: a, constants: [{id: 7, u32: 0x5a5a0070}]}
    expect: {calls: [il, compile], modules: {created: 0}}
  - compile: {name: b-object, bundle: b}
  - link: {name: app, bundles: [a-object, b-object]}
    expect: {calls: [link, link], modules: {created: 2, inputs: [1, 1]}, kernels: [k_spec_a, k_spec_b]}
  - launch: {program: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
  - launch: {program: app, kernel: k_spec_b, args: [{u32: [0], expect: [0x5a5a0061], marker: true}]}
