version: 1
title: A binary for several devices gives a working module or INVALID_NATIVE_BINARY
class: advisory
rules: [native-fat]
modes: [build]
search: [../inputs/native]
steps:
  - create: {name: fat-skl-tgllp, inputs: [fat-skl-tgllp.bin], format: native}
    expect: {result: [SUCCESS, INVALID_NATIVE_BINARY], kernels: [ka]}
    simulator: {result: SUCCESS, log: embedded SPIR-V}
  - launch: {module: fat-skl-tgllp, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
    requires: {execution: true}
  - create: {name: fat-skl-dg1, inputs: [fat-skl-dg1.bin], format: native}
    expect: {result: [SUCCESS, INVALID_NATIVE_BINARY], kernels: [ka]}
    simulator: {result: SUCCESS, log: embedded SPIR-V}
  - launch: {module: fat-skl-dg1, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
    requires: {execution: true}
  - create: {name: fat-skl-dg1-no-ir, inputs: [fat-skl-dg1-no-ir.bin], format: native}
    expect: {result: [SUCCESS, INVALID_NATIVE_BINARY], kernels: [ka]}
    simulator: {result: INVALID_NATIVE_BINARY, log: no SPIR-V}
  - launch: {module: fat-skl-dg1-no-ir, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
    requires: {execution: true}
