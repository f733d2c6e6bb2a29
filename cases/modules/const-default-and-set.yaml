version: 1
title: A specialization constant has its default unless it is set
class: spec
rules: [const-default-and-set]
search: [../inputs/modules]
steps:
  - create: {name: default, inputs: [spec-const-a.spvasm]}
  - launch:
      module: default
      kernel: k_spec_a
      args: [{u32: [0], expect: [0x5a5a0060], marker: true}]
  - create:
      name: set
      inputs: [{file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}]
  - launch: {module: set, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
