version: 1
title: An access that is one byte too long is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: store, items: 2, args: [{u8: [0, 0, 0, 0, 0, 0, 0]}]}
    expect: {result: DEVICE_LOST, log: [out-of-bounds write of 4 bytes, at offset 4, "allocation: 7 bytes of"]}
