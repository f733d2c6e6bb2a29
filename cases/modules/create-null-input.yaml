version: 1
title: A null or empty input is an error, not an exit
class: advisory
rules: [create-null-input]
search: [../inputs/modules]
steps:
  - create: {name: null-input, inputs: [{file: kernel-a.spvasm, null_pointer: true}]}
    expect: {result: error}
    simulator: {result: INVALID_NULL_POINTER}
  - create: {name: no-size, inputs: [{file: kernel-a.spvasm, truncate: 0}]}
    expect: {result: error}
    simulator: {result: INVALID_SIZE}
