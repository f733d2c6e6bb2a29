version: 1
title: A constant with a null value is refused or keeps its default
class: advisory
rules: [const-null-value]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [{file: spec-const-a.spvasm, constants: [{id: 7, null_pointer: true}]}]
    expect: {result: [SUCCESS, error]}
    simulator: {result: INVALID_NULL_POINTER}
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0060], marker: true}]}
