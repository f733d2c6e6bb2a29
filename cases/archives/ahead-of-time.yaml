version: 1
title: A program and its static library can be compiled ahead of time
class: spec
rules: [native-round-trip]
modes: [build]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bundler/llvm15_main.o, archive/gnu_llvm15.a], aot: true}
    expect: {members: [a1.o, a2.o], modules: {created: 1, formats: [native]}, kernels: [chain]}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
