version: 1
title: SPIR-V inputs in a native program are an error
class: advisory
rules: [prog-native-with-spirv]
modes: [link]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm, kernel-b.spvasm], format: native}
    expect: {result: error}
    simulator: {result: INVALID_NATIVE_BINARY}
