version: 1
title: A related device's binary works or is INVALID_NATIVE_BINARY
class: advisory
rules: [native-same-core]
modes: [build]
search: [../inputs/native]
steps:
  - create: {name: dg1-no-ir, inputs: [dg1-no-ir.bin], format: native}
    expect: {result: [SUCCESS, INVALID_NATIVE_BINARY], kernels: [ka]}
    simulator: {result: INVALID_NATIVE_BINARY, log: no SPIR-V}
  - launch: {module: dg1-no-ir, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
    requires: {execution: true}
  - create: {name: dg1-zebin-no-ir, inputs: [dg1-zebin-no-ir.bin], format: native}
    expect: {result: [SUCCESS, INVALID_NATIVE_BINARY], kernels: [ka]}
    simulator: {result: INVALID_NATIVE_BINARY, log: no SPIR-V}
  - launch: {module: dg1-zebin-no-ir, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
    requires: {execution: true}
