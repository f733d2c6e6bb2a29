version: 1
title: A fault in a dynamically linked function is reported for the kernel that called it
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [rotate-user.spvasm, rotate.spvasm], strategy: dynamic}
  - launch: {program: app, kernel: shift, items: 2, group: 2, args: [{u32: [1, 2]}, {local: 8}]}
    expect:
      result: DEVICE_LOST
      log: [out-of-bounds read of 4 bytes in kernel `shift`, "local (1, 0, 0)", 8 bytes of local memory]
