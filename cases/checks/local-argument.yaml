version: 1
title: A write past a local argument is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [local-memory.spvasm]}
  - launch: {program: app, kernel: sum, items: 4, group: 4, args: [{u32: [1, 2, 3, 4]}, {u32: [0]}, {local: 12}]}
    expect:
      result: DEVICE_LOST
      log: [out-of-bounds write of 4 bytes in kernel `sum`, "local (3, 0, 0)", 12 bytes of local memory]
