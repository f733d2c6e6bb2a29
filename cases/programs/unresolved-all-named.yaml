version: 1
title: The log names every missing symbol
class: advisory
rules: [dyn-missing]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-two-fns.spvasm, import-var.spvasm]}
    expect: {unresolved: [bar, foo, gv]}
