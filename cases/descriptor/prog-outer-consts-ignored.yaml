version: 1
title: The outer descriptor's constants are ignored
class: spec
rules: [prog-outer-consts-ignored]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [spec-const-a.spvasm, spec-const-b.spvasm]
      outer: {constants: [{id: 7, u32: 0x5a5a0070}]}
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0060], marker: true}]}
  - launch: {module: app, kernel: k_spec_b, args: [{u32: [0], expect: [0x5a5a0061], marker: true}]}
