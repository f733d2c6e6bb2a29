version: 1
title: An unknown structure chained to the descriptor is ignored
class: spec
rules: [create-unknown-pnext]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm], unknown_extension: true}
    expect: {imports: false, kernels: [ka]}
  - launch: {module: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
