version: 1
title: Two kernels of one name fail the link
class: advisory
rules: [link-duplicate-kernel]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [kernel-a.spvasm, kernel-a-other.spvasm]}
    expect: {result: MODULE_BUILD_FAILURE}
    simulator: {log: ka}
