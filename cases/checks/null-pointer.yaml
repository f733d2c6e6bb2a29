version: 1
title: A read through a null pointer is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: load, args: [{u32: [0]}, {u64: 0}, {i64: 3}]}
    expect: {result: DEVICE_LOST, log: null pointer read of 4 bytes in kernel `load`}
