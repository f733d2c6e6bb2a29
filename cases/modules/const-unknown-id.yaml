version: 1
title: A constant that the module lacks is refused or ignored
class: advisory
rules: [const-unknown-id]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [{file: spec-const-a.spvasm, constants: [{id: 9, u32: 0x5a5a0070}]}]
    expect: {result: [SUCCESS, error]}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["specialization constant with id 9"]}
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0060], marker: true}]}
