version: 1
title: BSD, 64-bit, thin and unindexed archives give the same program
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: bsd, inputs: [bundler/llvm15_main.o, archive/bsd.a]}
    expect: &two {members: [a1.o, a2.o], modules: {inputs: [3]}}
  - program: {name: sym64, inputs: [bundler/llvm15_main.o, archive/sym64.a]}
    expect: *two
  - program: {name: unindexed, inputs: [bundler/llvm15_main.o, archive/no_index.a]}
    expect: *two
  - program: {name: thin, inputs: [bundler/llvm15_main.o, archive/thin.a]}
    expect: {modules: {names: [[llvm15_main.o, llvm15_a1.o, llvm15_a2.o]]}}
  - launch: {program: bsd, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
  - launch: {program: thin, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
