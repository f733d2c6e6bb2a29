version: 1
title: A reduction whose last steps have no barrier gives a GPU's answer
class: advisory
# No specification promises it, but GPUs run a sub-group in step, and libraries count on that.
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [in-step.spvasm]}
  - launch:
      program: app
      kernel: reduce
      items: 32
      group: 32
      args:
        - u32: {from: 1, count: 32}
          expect: [136, 72, 36, 40, 18, 20, 22, 24, 9, 10, 11, 12, 13, 14, 15, 16, 392, 200, 100, 104, 50, 52, 54, 56, 25, 26, 27, 28, 29, 30, 31, 32]
  # So does a launch that is long enough for an engine to change its code, and the one after it.
  - allocate: {name: ones, u32: {fill: 1, count: 1048576}}
  - launch: {program: app, kernel: reduce, items: 1048576, group: 64, args: [{buffer: ones}]}
  - read: {buffer: ones, offset: 4194240, u32: [16, 8, 4, 4, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1]}
  - launch:
      program: app
      kernel: reduce
      items: 16
      group: 16
      args:
        - u32: {from: 1, count: 16}
          expect: [136, 72, 36, 40, 18, 20, 22, 24, 9, 10, 11, 12, 13, 14, 15, 16]
