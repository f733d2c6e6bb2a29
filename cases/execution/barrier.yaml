version: 1
title: A barrier makes a group's writes to a local array visible to the group
class: spec
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [local-memory.spvasm]}
  - launch:
      program: app
      kernel: reverse
      items: 8
      group: 4
      args: [{u32: [1, 2, 3, 4, 5, 6, 7, 8], expect: [4, 3, 2, 1, 8, 7, 6, 5]}]
