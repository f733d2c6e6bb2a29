version: 1
title: An archive that nothing needs leaves a program of one input
class: spec
rules: [create-single, prog-count-1]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [../modules/kernel-a.spvasm, archive/gnu_llvm15.a, archive/empty.a]}
    expect: {members: [], modules: {created: 1, inputs: [1]}, kernels: [ka]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
