version: 1
title: A static library that the compiler has linked reaches the driver as one input
class: spec
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bundler/llvm15_main.o, archive/gnu_llvm15.a], prelink: true}
    expect: {members: [a1.o, a2.o], modules: {created: 1, inputs: [1]}, kernels: [chain]}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
