version: 1
title: Without online linking, a library function is the driver's to supply or report
class: spec
rules: [create-import-used]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs: [{file: import-fn.spvasm, replace: [{from: foo, to: __devicelib_test_math}]}]
    expect: {error: build, modules: {inputs: [1]}}
    simulator: {unresolved: [__devicelib_test_math]}
