# The binary is for Skylake. On that device, put this case in the baseline.
version: 1
title: Another device's binary without SPIR-V is INVALID_NATIVE_BINARY
class: spec
rules: [native-foreign-no-ir]
modes: [build]
search: [../inputs/native]
steps:
  - create: {name: skl-no-ir, inputs: [skl-no-ir.bin], format: native}
    expect: {result: INVALID_NATIVE_BINARY}
    simulator: {log: no SPIR-V}
