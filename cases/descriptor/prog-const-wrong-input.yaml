version: 1
title: A constant given to an input that lacks it is refused or ignored
class: advisory
rules: [prog-const-wrong-input]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [spec-const-a.spvasm, {file: kernel-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}]
    expect: {result: [SUCCESS, error]}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["specialization constant with id 7", "input 1"]}
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0060], marker: true}]}
