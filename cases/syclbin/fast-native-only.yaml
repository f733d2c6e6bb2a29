version: 1
title: Native images alone are joined without a static link
class: spec
rules: [native-unlinked, dyn-chain-and-cycle]
search: [../inputs/modules]
steps:
  - syclbin: {name: a, state: object, modules: [{native: [{from: cycle-a.spvasm}]}]}
  - syclbin: {name: b, state: object, modules: [{native: [{from: cycle-b.spvasm}]}]}
  - link: {name: app, bundles: [a, b], fast: true}
    expect:
      calls: [bin, build, bin, build, dynamic_link]
      modules: {formats: [native, native], dynamic_links: [2]}
      kernels: [k_cyc_a, k_cyc_b]
  - launch: {program: app, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015]}]}
  - launch: {program: app, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014]}]}
