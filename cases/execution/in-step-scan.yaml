version: 1
title: In a scan without barriers, all of a sub-group read before any writes
class: advisory
# No specification promises it, but GPUs run a sub-group in step, and libraries count on that.
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [in-step.spvasm]}
  - launch:
      program: app
      kernel: scan
      items: 16
      group: 16
      args:
        - u32: {from: 1, count: 16}
          expect: [1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 66, 78, 91, 105, 120, 136]
