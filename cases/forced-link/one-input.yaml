version: 1
title: Forced link sends even one input through the program descriptor
class: spec
rules: [prog-count-1, prog-outer-input-ignored]
modes: [link]
requires: {extensions: [ZE_experimental_module_program]}
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [{file: kernel-a.spvasm, flags: -ze-opt-level=2}]}
    expect:
      calls: [il, compile, link]
      modules: {created: 1, inputs: [1], descriptors: [true], flags: [[-ze-opt-level=2]]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
