version: 1
title: The older strategy fails on a missing symbol
class: spec
rules: [dyn-missing]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-two-fns.spvasm, export-fn.spvasm], strategy: dynamic}
    expect: {error: build, result: MODULE_LINK_FAILURE, modules: {created: 2, dynamic_links: [2]}}
    simulator: {unresolved: [bar]}
