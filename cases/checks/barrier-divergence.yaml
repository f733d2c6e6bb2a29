version: 1
title: A barrier that half the group skips is caught
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [control.spvasm]}
  - launch: {program: app, kernel: diverge, items: 8, group: 8, args: [{u64: 8}]}
  - launch: {program: app, kernel: diverge, items: 8, group: 8, args: [{u64: 0}]}
  - launch: {program: app, kernel: diverge, items: 8, group: 8, args: [{u64: 4}]}
    expect: {result: DEVICE_LOST, log: barrier divergence in kernel `diverge`}
