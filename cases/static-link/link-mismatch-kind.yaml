version: 1
title: A variable does not satisfy a call
class: advisory
rules: [link-mismatch-kind]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm, export-var-named-foo.spvasm]}
    expect: {result: error, log: foo}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`foo`", "input 0", "input 1"]}
