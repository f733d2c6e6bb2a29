version: 1
title: Sub-groups of a required size reduce and scan apart, within one work-group
class: advisory
# Not every device has sub-groups of 8.
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [groups.spvasm]}
  - launch:
      program: app
      kernel: groups
      items: 16
      group: 16
      args:
        - {u32: {from: 1, count: 16}}
        - u32: {fill: 0, count: 16}
          expect: [36, 36, 36, 36, 36, 36, 36, 36, 100, 100, 100, 100, 100, 100, 100, 100]
        - u32: {fill: 0, count: 16}
          expect: [1, 3, 6, 10, 15, 21, 28, 36, 9, 19, 30, 42, 55, 69, 84, 100]
        - {u32: {fill: 0, count: 16}, expect: {fill: 16, count: 16}}
