version: 1
title: A work-group larger than the device's limit is refused
class: advisory
requires: {simulator: true}
device: minimal
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [access.spvasm]}
  - launch: {program: app, kernel: store, items: 64, group: 64, args: [{u32: {count: 64}, expect: {fill: 7, count: 64}}]}
  - launch: {program: app, kernel: store, items: [13, 5], group: [13, 5], args: [{u32: {count: 13}}]}
    expect: {result: INVALID_GROUP_SIZE_DIMENSION, log: "`max_group_size` of 64"}
