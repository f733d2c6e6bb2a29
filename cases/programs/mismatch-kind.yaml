version: 1
title: A variable does not satisfy a call
class: advisory
rules: [link-mismatch-kind]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn.spvasm, export-var-named-foo.spvasm]}
    expect: {result: MODULE_BUILD_FAILURE, log: foo}
