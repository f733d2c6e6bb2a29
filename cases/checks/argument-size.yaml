version: 1
title: An argument of the wrong size, and one too many, are refused
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: load, args: [{u32: [0]}, {u32: [0]}, {i32: 0}]}
    expect:
      result: INVALID_KERNEL_ARGUMENT_SIZE
      log: "argument 2 of kernel `load` has the wrong size: it takes 8 bytes, not 4"
  - launch: {program: app, kernel: store, args: [{u32: [0]}, {i32: 0}]}
    expect:
      result: INVALID_KERNEL_ARGUMENT_INDEX
      log: "argument 1 of kernel `store` does not exist: it has 1"
