version: 1
title: A function look-up does not depend on what its output held
class: spec
rules: [fnptr-stale-output]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: export-fn-with-kernel.spvasm, flags: -library-compilation}]}
  - function_pointer: {module: app, name: foo, stale_output: true}
    expect: {result: SUCCESS}
  - function_pointer: {module: app, name: nope, stale_output: true}
    expect: {result: INVALID_FUNCTION_NAME}
