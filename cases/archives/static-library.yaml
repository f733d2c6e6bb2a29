version: 1
title: A kernel's calls are resolved from a static library, and the unreferenced member stays out
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bundler/llvm15_main.o, archive/gnu_llvm15.a]}
    expect:
      members: [a1.o, a2.o]
      modules: {created: 1, inputs: [3], names: [[llvm15_main.o, a1.o, a2.o]]}
      kernels: [chain]
      unresolved: []
      warnings: []
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
