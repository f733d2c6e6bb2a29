version: 1
title: A variable exported twice fails the link, and the log names it
class: advisory
rules: [link-duplicate-var]
search: [../inputs/modules]
steps:
  - create:
      name: imported
      inputs: [import-var.spvasm, export-var.spvasm, export-var-other.spvasm]
    expect: {result: error, log: gv}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`gv`", "input 1", "input 2"]}
  - create:
      name: not-imported
      inputs: [kernel-a.spvasm, export-var.spvasm, export-var-other.spvasm]
    expect: {result: error, log: gv}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`gv`", "input 1", "input 2"]}
