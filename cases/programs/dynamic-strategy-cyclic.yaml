version: 1
title: The older strategy links a cycle
class: spec
rules: [dyn-chain-and-cycle]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [cycle-a.spvasm, cycle-b.spvasm], strategy: dynamic}
    expect: {modules: {created: 2, dynamic_links: [2]}, kernels: [k_cyc_a, k_cyc_b]}
  - launch: {program: app, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015]}]}
  - launch: {program: app, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014]}]}
