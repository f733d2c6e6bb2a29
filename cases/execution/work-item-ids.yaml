version: 1
title: Each work-item of a three-dimensional range knows its place
class: spec
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [ids.spvasm]}
  - launch:
      program: app
      kernel: ids
      items: [4, 2, 2]
      group: [2, 2, 1]
      args:
        - u32: {fill: 999, count: 16}
          expect: [0, 0, 100, 100, 10, 10, 110, 110, 1, 1, 101, 101, 11, 11, 111, 111]
