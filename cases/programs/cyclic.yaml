version: 1
title: Two inputs that import from each other link
class: spec
rules: [link-cyclic]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [cycle-a.spvasm, cycle-b.spvasm]}
    expect: {modules: {created: 1, inputs: [2]}, kernels: [k_cyc_a, k_cyc_b], unresolved: []}
  - launch: {program: app, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015], marker: true}]}
  - launch: {program: app, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014], marker: true}]}
