version: 1
title: An unresolved import holds back every kernel of its module
class: spec
rules: [create-import-blocks-all]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn-one-of-two.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`foo`", k_imp]}
  - kernel: {module: app, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
  - kernel: {module: app, name: k_free}
    expect: {result: INVALID_MODULE_UNLINKED}
