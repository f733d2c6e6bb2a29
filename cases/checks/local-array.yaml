version: 1
title: A write past a local array names the variable
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [arrays.spvasm]}
  - launch: {program: app, kernel: in_local, args: [{u32: [0], expect: [7]}, {i64: 3}]}
  - launch: {program: app, kernel: in_local, args: [{u32: [0]}, {i64: 4}]}
    expect:
      result: DEVICE_LOST
      log: [out-of-bounds write of 4 bytes in kernel `in_local`, "16 bytes of local memory, variable `tile`"]
