version: 1
title: A kernel stays unusable while a function that it calls has a missing import
class: spec
rules: [dyn-failure-transitive]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn-needs-bar.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: MODULE_LINK_FAILURE}
    simulator: {log: "`bar`"}
  - kernel: {module: app, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
