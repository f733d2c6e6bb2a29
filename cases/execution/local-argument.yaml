version: 1
title: Each group reduces its own local argument, with a barrier in a loop
class: spec
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [local-memory.spvasm]}
  # Group g holds 64g to 64g + 63, whose sum is 4096g + 2016.
  - launch:
      program: app
      kernel: sum
      items: 2048
      group: 64
      args:
        - {u32: {count: 2048}}
        - {u32: {fill: 0, count: 32}, expect: {from: 2016, step: 4096, count: 32}}
        - {local: 256}
