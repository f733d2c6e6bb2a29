version: 1
title: A definition with other parameters than its import fails the link
class: advisory
rules: [link-mismatch-signature]
search: [../inputs/modules]
steps:
  - create: {name: count, inputs: [import-fn.spvasm, export-fn-two-args.spvasm]}
    expect: {result: error, log: foo}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`foo`", "input 0", "input 1"]}
  - create: {name: type, inputs: [import-fn.spvasm, export-fn-float.spvasm]}
    expect: {result: error, log: foo}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`foo`", "input 0", "input 1"]}
