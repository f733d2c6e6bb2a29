version: 1
title: Without a build flag, an exported function is found or refused
class: advisory
rules: [fnptr-no-flag]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [export-fn-with-kernel.spvasm]}
  - function_pointer: {module: app, name: foo}
    expect: {result: [SUCCESS, INVALID_FUNCTION_NAME, UNSUPPORTED_FEATURE]}
    simulator: {result: SUCCESS}
