version: 1
title: A SPIR-V version that the compiler does not know is an error, not an exit
class: advisory
rules: [create-version-unknown]
search: [../inputs/modules]
steps:
  - create: {name: v5, inputs: [{file: kernel-a.spvasm, version: "1.5"}]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: SUCCESS}
  - create: {name: v6, inputs: [{file: kernel-a.spvasm, version: "1.6"}]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: SUCCESS}
  - create: {name: future, inputs: [{file: kernel-a.spvasm, version: "9.9"}]}
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["9.9"]}
