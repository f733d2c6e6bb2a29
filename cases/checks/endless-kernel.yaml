version: 1
title: An endless kernel ends at the time limit
class: advisory
requires: {simulator: true}
environment: {ZESIM_TIMEOUT: "0.25"}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [control.spvasm]}
  - launch: {program: app, kernel: spin, args: [{u32: [0]}]}
    expect: {result: DEVICE_LOST, log: time limit of 0.25 s exceeded in kernel `spin`}
