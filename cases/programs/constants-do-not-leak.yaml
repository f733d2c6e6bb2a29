version: 1
title: An input without constants keeps its defaults
class: spec
rules: [prog-const-leaks]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs:
        - {file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}
        - spec-const-b.spvasm
  - launch: {program: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
  - launch: {program: app, kernel: k_spec_b, args: [{u32: [0], expect: [0x5a5a0061], marker: true}]}
