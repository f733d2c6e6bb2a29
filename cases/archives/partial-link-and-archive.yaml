version: 1
title: An archive adds nothing to ld -r output that was made from it
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [partial/llvm22.o, archive/gnu_llvm22.a]}
    expect: {members: [], modules: {created: 1, inputs: [3]}}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
