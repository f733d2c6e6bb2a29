version: 1
title: Two exports of a function fail the link, and the log names it
class: advisory
rules: [link-duplicate-fn]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn.spvasm, export-fn.spvasm, export-fn-other.spvasm]}
    expect: {result: MODULE_BUILD_FAILURE, log: foo, modules: {created: 1, inputs: [3]}}
