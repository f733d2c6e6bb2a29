version: 1
title: A launch with an unset argument is refused
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: load, args: [{u32: [0]}, {unset: true}, {i64: 0}]}
    expect: {result: INVALID_ARGUMENT, log: argument 1 of kernel `load` is not set}
