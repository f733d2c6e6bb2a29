version: 1
title: A read before an allocation is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: load, args: [{u32: [0]}, {u32: [1, 2]}, {i64: -1}]}
    expect:
      result: DEVICE_LOST
      log: [out-of-bounds read of 4 bytes in kernel `load`, at offset -4, "allocation: 8 bytes of"]
