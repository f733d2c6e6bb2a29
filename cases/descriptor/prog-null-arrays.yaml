version: 1
title: A program without its arrays is an error, not a crash
class: advisory
rules: [prog-null-arrays]
modes: [link]
search: [../inputs/modules]
steps:
  - create: {name: no-sizes, inputs: [import-fn.spvasm, export-fn.spvasm], omit: [inputSizes]}
    expect: {result: error}
    simulator: {result: INVALID_NULL_POINTER}
  - create: {name: no-inputs, inputs: [import-fn.spvasm, export-fn.spvasm], omit: [pInputModules]}
    expect: {result: error}
    simulator: {result: INVALID_NULL_POINTER}
