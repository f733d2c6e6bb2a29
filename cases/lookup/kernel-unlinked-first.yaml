version: 1
title: An unknown kernel of an unlinked module gives one of the two errors
class: advisory
rules: [kernel-unlinked-first]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - kernel: {module: app, name: nope}
    expect: {result: [INVALID_MODULE_UNLINKED, INVALID_KERNEL_NAME]}
    simulator: {result: INVALID_MODULE_UNLINKED}
