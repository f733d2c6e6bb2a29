version: 1
title: An exported function has an address, and an unknown name has none
class: spec
rules: [fnptr-export]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: export-fn-with-kernel.spvasm, flags: -library-compilation}]}
  - function_pointer: {module: app, name: foo}
    expect: {result: SUCCESS}
  - function_pointer: {module: app, name: nope}
    expect: {result: INVALID_FUNCTION_NAME}
