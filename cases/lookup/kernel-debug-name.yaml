version: 1
title: A kernel has the name of its entry point, not its debug name
class: spec
rules: [kernel-debug-name]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-debug-name.spvasm]}
    expect: {kernels: [ka]}
  - kernel: {module: app, name: other}
    expect: {result: INVALID_KERNEL_NAME}
  - launch: {module: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
