version: 1
title: Only the libraries that a program reaches are linked
class: spec
rules: [link-many]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs: [import-fn.spvasm]
      shared_libraries: [export-bar.spvasm, kernel-a.spvasm, export-var.spvasm, export-fn-needs-bar.spvasm]
    expect:
      modules: {names: [[import-fn.spvasm, export-fn-needs-bar.spvasm, export-bar.spvasm]]}
      kernels: [k_imp]
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0013], marker: true}]}
