version: 1
title: Two inputs may import from each other
class: spec
rules: [link-cyclic]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [cycle-a.spvasm, cycle-b.spvasm]}
    expect: {imports: false, kernels: [k_cyc_a, k_cyc_b]}
  - launch: {module: app, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015], marker: true}]}
  - launch: {module: app, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014], marker: true}]}
