version: 1
title: Inputs for different environments are linked or refused, without a crash
class: advisory
rules: [link-addressing-differs]
search: [../inputs/modules]
steps:
  - create: {name: narrow, inputs: [import-fn.spvasm, export-fn-physical32.spvasm]}
    expect: {result: [SUCCESS, error]}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["Physical32", "input 1"]}
  - create:
      name: shader
      inputs: [{file: kernel-a.spvasm, version: "1.0"}, shader-glcompute.spvasm]
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["input 1"]}
