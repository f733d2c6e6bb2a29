version: 1
title: With the whole archive, the unreferenced member is linked too
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bundler/llvm22_main.o, archive/gnu_llvm22.a], whole_archive: true}
    expect: {modules: {created: 1, names: [[llvm22_main.o, a1.o, a2.o, unused.o]]}, kernels: [chain]}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
