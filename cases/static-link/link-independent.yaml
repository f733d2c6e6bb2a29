version: 1
title: Inputs that share nothing link, and keep their kernels
class: spec
rules: [link-independent]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm, kernel-b.spvasm]}
    expect: {imports: false, kernels: [ka, kb]}
  - launch: {module: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - launch: {module: app, kernel: kb, args: [{u32: [0], expect: [0x5a5a0003], marker: true}]}
  - kernel_names: {module: app}
    simulator: {order: [ka, kb]}
