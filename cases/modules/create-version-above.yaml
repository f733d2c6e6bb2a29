version: 1
title: SPIR-V newer than the device reports either works or is refused
class: advisory
rules: [create-version-above]
search: [../inputs/modules]
steps:
  - create: {name: v3, inputs: [{file: kernel-a.spvasm, version: "1.3"}]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: SUCCESS}
  - launch: {module: v3, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - create: {name: v4, inputs: [{file: kernel-a.spvasm, version: "1.4"}]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: SUCCESS}
  - launch: {module: v4, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
