version: 1
title: Two entry points of one name are refused, or count as one kernel
class: advisory
rules: [create-kernel-name-twice]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-name-twice.spvasm]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`ka`"]}
  - launch:
      module: app
      kernel: ka
      args: [{u32: [0], expect_any: [[0x5a5a0001], [0x5a5a0002]], marker: true}]
