version: 1
title: Two inputs give different values to the same constant id
class: spec
rules: [prog-const-same-id]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs:
        - {file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}
        - {file: spec-const-b.spvasm, constants: [{id: 7, u32: 0x5a5a0071}]}
    expect: {modules: {created: 1, inputs: [2]}}
  - launch: {program: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
  - launch: {program: app, kernel: k_spec_b, args: [{u32: [0], expect: [0x5a5a0071], marker: true}]}
