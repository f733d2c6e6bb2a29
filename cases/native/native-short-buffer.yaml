version: 1
title: A short buffer for a native binary is never overrun
class: advisory
rules: [native-short-buffer]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
  - native_binary: {module: app, size: 4}
    expect: {result: [SUCCESS, error]}
    simulator: {result: INVALID_SIZE}
  - native_binary: {module: app, size: 0}
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS}
