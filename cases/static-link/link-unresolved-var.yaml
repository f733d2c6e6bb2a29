version: 1
title: A variable that no input defines leaves the program unlinked
class: spec
rules: [link-unresolved-var]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-var.spvasm, kernel-a.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`gv`", k_var]}
  - kernel: {module: app, name: k_var}
    expect: {result: INVALID_MODULE_UNLINKED}
