version: 1
title: Two independent inputs become one module with both kernels
class: spec
rules: [link-independent]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [kernel-a.spvasm, kernel-b.spvasm]}
    expect:
      calls: [il, il, compile, compile, link]
      modules: {created: 1, inputs: [2], descriptors: [true]}
      kernels: [ka, kb]
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - launch: {program: app, kernel: kb, args: [{u32: [0], expect: [0x5a5a0003], marker: true}]}
