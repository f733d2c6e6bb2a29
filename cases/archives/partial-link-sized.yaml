version: 1
title: The output of ld -r is split by its size sections
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [partial/sized.o]}
    expect: {modules: {created: 1, inputs: [3]}, kernels: [chain], unresolved: []}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
