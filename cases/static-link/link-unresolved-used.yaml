version: 1
title: A call that no input defines leaves the whole program unlinked
class: spec
rules: [link-unresolved-used]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm, kernel-a.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`foo`", k_imp]}
  - kernel: {module: app, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
  - kernel: {module: app, name: ka}
    expect: {result: INVALID_MODULE_UNLINKED}
