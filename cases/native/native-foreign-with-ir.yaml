version: 1
title: Another device's binary is rebuilt from the SPIR-V in it, or refused
class: advisory
rules: [native-foreign-with-ir]
modes: [build]
search: [../inputs/native]
steps:
  - create: {name: skl, inputs: [skl.bin], format: native}
    expect: {result: [SUCCESS, INVALID_NATIVE_BINARY], kernels: [ka]}
    simulator: {result: SUCCESS, log: embedded SPIR-V}
  - launch: {module: skl, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
    requires: {execution: true}
  - create: {name: dg2, inputs: [dg2.bin], format: native}
    expect: {result: [SUCCESS, INVALID_NATIVE_BINARY], kernels: [ka]}
    simulator: {result: SUCCESS, log: embedded SPIR-V}
  - launch: {module: dg2, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
    requires: {execution: true}
  - create: {name: pvc, inputs: [pvc.bin], format: native}
    expect: {result: [SUCCESS, INVALID_NATIVE_BINARY], kernels: [ka]}
    simulator: {result: SUCCESS, log: embedded SPIR-V}
  - launch: {module: pvc, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
    requires: {execution: true}
