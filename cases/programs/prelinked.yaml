version: 1
title: Inputs that the compiler has linked reach the driver as one
class: spec
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs: [import-fn.spvasm, export-fn-needs-bar.spvasm, export-bar.spvasm]
      prelink: true
    expect: {modules: {created: 1, inputs: [1]}, kernels: [k_imp], unresolved: []}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0013], marker: true}]}
