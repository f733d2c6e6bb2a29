version: 1
title: One input's constants do not reach another
class: spec
rules: [prog-const-leaks]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs:
        - {file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}
        - spec-const-b.spvasm
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
  - launch: {module: app, kernel: k_spec_b, args: [{u32: [0], expect: [0x5a5a0061], marker: true}]}
