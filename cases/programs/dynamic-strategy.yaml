version: 1
title: The older strategy makes a module per input and links them dynamically
class: spec
rules: [dyn-resolved, dyn-var]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs: [import-fn.spvasm, import-var.spvasm, export-fn.spvasm, export-var.spvasm]
      strategy: dynamic
    expect:
      modules: {created: 4, inputs: [1, 1, 1, 1], dynamic_links: [4]}
      kernels: [k_imp, k_var]
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
  - launch: {program: app, kernel: k_var, args: [{u32: [0], expect: [0x5a5a0050]}]}
