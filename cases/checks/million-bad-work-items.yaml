version: 1
title: A million work-items that write out of bounds end in an error, not a crash
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: store, items: 1048576, group: 64, args: [{u32: [0]}]}
    expect: {result: DEVICE_LOST, log: [write of 4 bytes in kernel `store`, "work-item: global ("]}
