version: 1
title: Without checks, a barrier that half the group skips does not fail or hang
class: advisory
requires: {simulator: true}
environment: {ZESIM_CHECKS: "0"}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [control.spvasm]}
  - launch: {program: app, kernel: diverge, items: 8, group: 8, args: [{u64: 4}]}
    expect: {result: SUCCESS}
