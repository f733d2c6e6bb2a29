version: 1
title: SPIR-V for another environment is built or refused, without a crash
class: advisory
rules: [create-outside-environment]
search: [../inputs/modules]
steps:
  - create: {name: narrow, inputs: [kernel-physical32.spvasm]}
    expect: {result: [SUCCESS, error]}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["Physical32"]}
  - create: {name: capability, inputs: [kernel-shader-capability.spvasm]}
    expect: {result: [SUCCESS, error]}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["Shader"]}
  - create: {name: extension, inputs: [kernel-unknown-extension.spvasm]}
    expect: {result: [SUCCESS, error]}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
  - create: {name: shader, inputs: [shader-glcompute.spvasm]}
    expect: {result: [SUCCESS, error], kernels: []}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
