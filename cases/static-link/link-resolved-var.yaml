version: 1
title: An imported variable is bound to an exported one
class: spec
rules: [link-resolved-var]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-var.spvasm, export-var.spvasm]}
    expect: {imports: false, kernels: [k_var]}
  - launch: {module: app, kernel: k_var, args: [{u32: [0], expect: [0x5a5a0050], marker: true}]}
