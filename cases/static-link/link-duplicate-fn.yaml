version: 1
title: A function exported twice fails the link, and the log names it
class: advisory
rules: [link-duplicate-fn]
search: [../inputs/modules]
steps:
  - create: {name: imported, inputs: [import-fn.spvasm, export-fn.spvasm, export-fn-other.spvasm]}
    expect: {result: error, log: foo}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`foo`", "input 1", "input 2"]}
  - create:
      name: not-imported
      inputs: [kernel-a.spvasm, export-fn.spvasm, export-fn-other.spvasm]
    expect: {result: error, log: foo}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`foo`", "input 1", "input 2"]}
