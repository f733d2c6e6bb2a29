version: 1
title: A SYCLBIN in executable state is built from its native image
class: spec
rules: [native-round-trip]
search: [../inputs/modules]
steps:
  - syclbin:
      name: app
      state: executable
      modules:
        - {spirv: kernel-a.spvasm, native: [{from: kernel-a-other.spvasm}]}
        - {spirv: kernel-b.spvasm}
    expect: {modules: {formats: [native, spirv]}, kernels: [ka, kb]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0002], marker: true}]}
  - launch: {program: app, kernel: kb, args: [{u32: [0], expect: [0x5a5a0003], marker: true}]}
