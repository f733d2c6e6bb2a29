version: 1
title: A null kernel name is an error, not a crash
class: advisory
rules: [kernel-null-name]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
  - kernel: {module: app, name: ka, omit: [pKernelName]}
    expect: {result: error}
    simulator: {result: INVALID_NULL_POINTER}
