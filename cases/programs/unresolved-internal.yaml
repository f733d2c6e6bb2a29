version: 1
title: An internal function of the same name leaves an import unresolved
class: spec
rules: [link-internal-not-exported]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn.spvasm, internal-a.spvasm]}
    expect: {error: build, result: MODULE_LINK_FAILURE}
    simulator: {unresolved: [foo]}
