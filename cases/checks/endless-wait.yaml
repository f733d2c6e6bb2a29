version: 1
title: A wait that nothing can satisfy ends at the time limit
class: advisory
requires: {simulator: true}
environment: {ZESIM_TIMEOUT: "0.25"}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: store, args: [{u32: [0]}], after_unsignalled_event: true}
    expect: {result: DEVICE_LOST, log: [a wait that nothing can satisfy, ZESIM_TIMEOUT]}
