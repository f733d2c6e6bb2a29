version: 1
title: Dynamically linked modules share the exporter's variable
class: spec
rules: [dyn-resolved, dyn-var]
search: [../inputs/kernels, ../inputs/modules]
steps:
  - program:
      name: app
      strategy: dynamic
      inputs:
        - counter.spvasm
        - {file: import-fn.spvasm, replace: [{from: foo, to: next}]}
        - {file: import-var.spvasm, replace: [{from: gv, to: counter}]}
  - launch: {program: app, kernel: count, args: [{u32: [0], expect: [41]}]}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [42]}]}
  - launch: {program: app, kernel: k_var, args: [{u32: [0], expect: [42]}]}
