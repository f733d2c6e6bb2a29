version: 1
title: A kernel that requires a sub-group size which the device lacks is refused
class: advisory
requires: {simulator: true}
device: minimal
search: [../inputs/kernels]
steps:
  - program:
      name: app
      inputs: [{file: groups.spvasm, replace: [{from: SubgroupSize 8, to: SubgroupSize 16}]}]
    expect: {result: MODULE_BUILD_FAILURE, log: "kernel `groups` needs sub-group size 16"}
