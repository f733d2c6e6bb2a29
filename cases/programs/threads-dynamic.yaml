version: 1
title: Threads link their own modules dynamically in opposite orders
class: spec
rules: [dyn-chain-and-cycle]
search: [../inputs/modules]
steps:
  - link_concurrently:
      names: [a, b]
      inputs: [cycle-a.spvasm, cycle-b.spvasm]
      rounds: 3
      strategy: dynamic
    expect: {modules: {created: 12, dynamic_links: [2, 2, 2, 2, 2, 2]}, kernels: [k_cyc_a, k_cyc_b]}
  - launch: {program: a, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015]}]}
  - launch: {program: b, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014]}]}
