version: 1
title: A module with a used import is created, and its kernels wait for a link
class: spec
rules: [create-import-used]
search: [../inputs/modules]
steps:
  - create: {name: function, inputs: [import-fn.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`foo`", k_imp]}
  - kernel: {module: function, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
  - create: {name: variable, inputs: [import-var.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`gv`", k_var]}
  - kernel: {module: variable, name: k_var}
    expect: {result: INVALID_MODULE_UNLINKED}
