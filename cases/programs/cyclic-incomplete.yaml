version: 1
title: Half of a cycle does not build
class: spec
rules: [create-import-used, dyn-missing]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [cycle-a.spvasm]}
    expect: {error: build, result: MODULE_LINK_FAILURE}
    simulator: {unresolved: [foo]}
