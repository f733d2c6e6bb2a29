version: 1
title: SPIR-V in the other byte order works or is refused, without an exit
class: advisory
rules: [create-big-endian]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: kernel-a.spvasm, swap_bytes: true}]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["byte order"]}
