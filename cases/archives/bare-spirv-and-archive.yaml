version: 1
title: Bare SPIR-V pulls members in by its device symbols alone
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bare/main.spv, archive/gnu_llvm15.a]}
    expect: {members: [a1.o, a2.o], modules: {created: 1, inputs: [3]}}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
