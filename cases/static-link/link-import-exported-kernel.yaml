version: 1
title: A kernel's exported body can be called from another input
class: spec
rules: [link-import-exported-kernel]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-kernel.spvasm, kernel-exported.spvasm]}
    expect: {imports: false, kernels: [k_call, ka]}
  - launch: {module: app, kernel: k_call, args: [{u32: [0], expect: [0x5a5a0006], marker: true}]}
  - launch: {module: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0006], marker: true}]}
