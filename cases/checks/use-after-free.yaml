version: 1
title: A kernel's read of freed memory is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - allocate: {name: data, kind: shared, u32: [1, 2, 3]}
  - launch: {program: app, kernel: load, args: [{u32: [0], expect: [3]}, {buffer: data}, {i64: 2}]}
  - free: {buffer: data}
  - launch: {program: app, kernel: load, args: [{u32: [0]}, {buffer: data}, {i64: 2}]}
    expect:
      result: DEVICE_LOST
      log: ["use after free: read of 4 bytes in kernel `load`", at offset 8, 12 bytes of shared memory]
