version: 1
title: Two exports of a variable fail the link
class: advisory
rules: [link-duplicate-var]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-var.spvasm, export-var.spvasm, export-var-other.spvasm]}
    expect: {result: MODULE_BUILD_FAILURE}
    simulator: {log: gv}
