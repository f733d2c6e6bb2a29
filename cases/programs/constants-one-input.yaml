version: 1
title: A specialization constant applies whether its input is built or linked
class: spec
rules: [const-default-and-set, prog-count-1]
search: [../inputs/modules]
steps:
  - program: {name: default, inputs: [spec-const-a.spvasm]}
  - program:
      name: set
      inputs: [{file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}]
  - launch: {program: default, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0060], marker: true}]}
  - launch: {program: set, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
