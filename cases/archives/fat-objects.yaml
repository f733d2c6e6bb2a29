version: 1
title: Fat objects from two bundlers' versions link without an archive
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bundler/llvm22_main.o, bundler/llvm15_a2.o, bundler/llvm22_a1.o]}
    expect: {members: [], modules: {created: 1, inputs: [3]}, kernels: [chain]}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
