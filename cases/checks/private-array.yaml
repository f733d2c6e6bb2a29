version: 1
title: A write before a private array names the variable
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [arrays.spvasm]}
  - launch: {program: app, kernel: in_private, args: [{u32: [0], expect: [7]}, {i64: 0}]}
  - launch: {program: app, kernel: in_private, args: [{u32: [0]}, {i64: -1}]}
    expect:
      result: DEVICE_LOST
      log: [out-of-bounds write of 4 bytes in kernel `in_private`, at offset -4, 16 bytes of private memory]
