version: 1
title: Neither a private function nor a variable has a function pointer
class: advisory
rules: [fnptr-other-kinds]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: internal-a.spvasm, flags: -library-compilation}]}
  - function_pointer: {module: app, name: k_int_a}
    expect: {result: [SUCCESS, INVALID_FUNCTION_NAME]}
    simulator: {result: SUCCESS}
  - function_pointer: {module: app, name: foo}
    expect: {result: INVALID_FUNCTION_NAME}
  - create:
      name: data
      inputs:
        - file: export-var-with-kernel.spvasm
          flags: -library-compilation -ze-take-global-address
  - function_pointer: {module: data, name: gv}
    expect: {result: INVALID_FUNCTION_NAME}
