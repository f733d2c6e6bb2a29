version: 1
title: Native and SPIR-V images call each other, and all their kernels are found
class: spec
rules: [native-unlinked, dyn-after-static]
search: [../inputs/modules]
steps:
  - syclbin:
      name: aot
      state: object
      modules: [{native: [{from: cycle-a.spvasm}]}, {native: [{from: kernel-a.spvasm}]}]
  - syclbin: {name: jit, state: object, modules: [{spirv: cycle-b.spvasm}, {spirv: kernel-b.spvasm}]}
  - link: {name: app, bundles: [aot, jit], fast: true}
    expect: {modules: {inputs: [1, 1, 2], dynamic_links: [3]}, kernels: [k_cyc_a, k_cyc_b, ka, kb]}
  - launch: {program: app, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015]}]}
  - launch: {program: app, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014]}]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - launch: {program: app, kernel: kb, args: [{u32: [0], expect: [0x5a5a0003], marker: true}]}
