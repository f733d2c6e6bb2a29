version: 1
title: A member is not taken for a symbol that an object defines
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bundler/llvm15_main.o, bundler/llvm15_a1.o, archive/gnu_llvm15.a]}
    expect: {members: [a2.o], modules: {created: 1, inputs: [3]}}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
