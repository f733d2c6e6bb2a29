version: 1
title: SYCLBIN objects may import from each other
class: spec
rules: [link-cyclic]
search: [../inputs/modules]
steps:
  - syclbin: {name: a, state: object, modules: [{spirv: cycle-a.spvasm}]}
  - syclbin: {name: b, state: object, modules: [{spirv: cycle-b.spvasm}]}
  - link: {name: app, bundles: [a, b]}
    expect: {modules: {created: 1, inputs: [2]}}
  - launch: {program: app, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015], marker: true}]}
  - launch: {program: app, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014], marker: true}]}
