version: 1
title: Reaching unreachable code is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [control.spvasm]}
  - launch: {program: app, kernel: fall_through}
    expect: {result: DEVICE_LOST, log: unreachable code reached in kernel `fall_through`}
