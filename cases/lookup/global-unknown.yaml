version: 1
title: A name that is no visible variable is INVALID_GLOBAL_NAME
class: spec
rules: [global-unknown]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs:
        - file: export-fn-with-kernel.spvasm
          flags: -library-compilation -ze-take-global-address
  - global_pointer: {module: app, name: nope}
    expect: {result: INVALID_GLOBAL_NAME}
  - global_pointer: {module: app, name: k_exp}
    expect: {result: INVALID_GLOBAL_NAME}
  - global_pointer: {module: app, name: foo}
    expect: {result: INVALID_GLOBAL_NAME}
  - create: {name: private, inputs: [{file: internal-var.spvasm, flags: -ze-take-global-address}]}
  - global_pointer: {module: private, name: gv}
    expect: {result: INVALID_GLOBAL_NAME}
