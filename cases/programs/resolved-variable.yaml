version: 1
title: An imported variable is bound to its export
class: spec
rules: [link-resolved-var]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-var.spvasm, export-var.spvasm]}
    expect: {modules: {created: 1, inputs: [2]}, kernels: [k_var], unresolved: []}
  - launch: {program: app, kernel: k_var, args: [{u32: [0], expect: [0x5a5a0050], marker: true}]}
