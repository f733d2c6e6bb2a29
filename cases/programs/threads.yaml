version: 1
title: Threads link the same programs in opposite orders
class: spec
rules: [link-threads]
search: [../inputs/modules]
steps:
  - link_concurrently:
      names: [a, b, c, d]
      inputs: [cycle-a.spvasm, kernel-a.spvasm, cycle-b.spvasm]
      rounds: 3
    expect: {modules: {created: 12}, kernels: [k_cyc_a, k_cyc_b, ka]}
  - launch: {program: a, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015], marker: true}]}
  - launch: {program: b, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015], marker: true}]}
  - launch: {program: d, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014], marker: true}]}
