version: 1
title: A write to constant memory is caught, even through a cast
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [arrays.spvasm]}
  - launch: {program: app, kernel: to_constant, args: [{u32: [0]}, {i64: 1}]}
    expect:
      result: DEVICE_LOST
      log: [write of 4 bytes to constant memory in kernel `to_constant`, variable `table`]
