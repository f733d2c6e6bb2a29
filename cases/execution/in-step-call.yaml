version: 1
title: A sub-group stays in step inside a called function
class: advisory
# No specification promises it, but GPUs run a sub-group in step, and libraries count on that.
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [in-step.spvasm]}
  - launch:
      program: app
      kernel: rotate
      items: 32
      group: 32
      args:
        - u32: {from: 1, count: 32}
          expect: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 1, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 17]
