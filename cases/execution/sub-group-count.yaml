version: 1
title: A kernel that requires two sub-groups runs only in groups that have two
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - create:
      name: app
      inputs:
        - file: modes.spvasm
          replace: [{from: SubgroupsPerWorkgroup 2, to: "SubgroupsPerWorkgroup 2\nOpExecutionMode %two SubgroupSize 8"}]
  - launch: {module: app, kernel: two_sub_groups, items: 16, group: 16, args: [{u64: 0}]}
  - launch: {module: app, kernel: two_sub_groups, items: 24, group: 24, args: [{u64: 0}]}
    expect: {result: INVALID_GROUP_SIZE_DIMENSION, log: requires 2 sub-groups}
