version: 1
title: Two inputs give the same constant id different values
class: spec
rules: [prog-const-same-id]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs:
        - {file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}
        - {file: spec-const-b.spvasm, constants: [{id: 7, u32: 0x5a5a0071}]}
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
  - launch: {module: app, kernel: k_spec_b, args: [{u32: [0], expect: [0x5a5a0071], marker: true}]}
