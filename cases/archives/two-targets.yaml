version: 1
title: One target is chosen from an object that holds two
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program:
      name: app
      inputs: [bundler/llvm15_main.o, bundler/llvm15_a1.o, bundler/llvm15_two_targets.o]
      target: openmp-spirv64
    expect: {modules: {created: 1, inputs: [3]}}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
