version: 1
title: No atomic update is lost between work-groups
class: spec
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [atomics.spvasm]}
  - launch:
      program: app
      kernel: histogram
      items: 65536
      group: 64
      args: [{u32: [0, 0, 0], expect: [21846, 21845, 21845]}, {u32: [0], expect: [65535]}]
