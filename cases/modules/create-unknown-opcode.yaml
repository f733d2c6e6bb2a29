version: 1
title: An instruction that the driver does not know fails the build with a log
class: advisory
rules: [create-unknown-opcode]
search: [../inputs/modules]
steps:
  # One word: a word count of 1, and opcode 65520.
  - create: {name: app, inputs: [{file: kernel-a.spvasm, append: f0ff0100}]}
    expect: {result: MODULE_BUILD_FAILURE, log_empty: false}
    simulator: {log: "65520"}
