version: 1
title: A variable without a definition fails the link of two inputs
class: spec
rules: [link-unresolved-var]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-var.spvasm, kernel-a.spvasm]}
    expect: {error: build, result: MODULE_LINK_FAILURE, modules: {created: 1, inputs: [2]}}
    simulator: {unresolved: [gv]}
