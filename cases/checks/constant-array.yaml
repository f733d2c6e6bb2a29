version: 1
title: A read past a constant table is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [arrays.spvasm]}
  - launch: {program: app, kernel: in_constant, args: [{u32: [0], expect: [7]}, {i64: 3}]}
  - launch: {program: app, kernel: in_constant, args: [{u32: [0]}, {i64: 4}]}
    expect:
      result: DEVICE_LOST
      log: [out-of-bounds read of 4 bytes in kernel `in_constant`, "16 bytes of constant memory, variable `table`"]
