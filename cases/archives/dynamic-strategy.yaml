version: 1
title: The older strategy makes a module of each member that is taken
class: spec
rules: [dyn-chain-and-cycle]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bundler/llvm15_main.o, archive/gnu_llvm15.a], strategy: dynamic}
    expect: {members: [a1.o, a2.o], modules: {created: 3, dynamic_links: [3]}, kernels: [chain]}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
