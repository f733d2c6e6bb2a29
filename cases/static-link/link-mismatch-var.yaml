version: 1
title: A variable that is larger than its import is bound or refused
class: advisory
rules: [link-mismatch-var]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-var.spvasm, export-var-u64.spvasm]}
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS, imports: false, kernels: [k_var]}
  - launch: {module: app, kernel: k_var, args: [{u32: [0], expect: [0x5a5a0053], marker: true}]}
