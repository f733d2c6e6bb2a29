version: 1
title: An import without a definition is created, and then fails a dynamic link alone
class: spec
rules: [create-import-used, dyn-missing]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn.spvasm]}
    expect:
      error: build
      result: MODULE_LINK_FAILURE
      modules: {created: 1, inputs: [1], dynamic_links: [1]}
    simulator: {unresolved: [foo], log: [k_imp]}
