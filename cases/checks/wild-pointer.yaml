version: 1
title: A write through a pointer into no allocation is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: store, args: [{u64: 0x123456789000}]}
    expect: {result: DEVICE_LOST, log: [wild pointer write of 4 bytes in kernel `store`, "0x123456789000"]}
