version: 1
title: Recursion across inputs is built or refused, without a crash
class: advisory
rules: [link-recursion]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [import-fn.spvasm, export-fn-needs-bar.spvasm, export-bar-needs-foo.spvasm]
    expect: {result: [SUCCESS, error], kernels: [k_imp]}
