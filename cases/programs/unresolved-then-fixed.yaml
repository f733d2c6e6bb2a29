version: 1
title: A failed program does not spoil the next one
class: spec
rules: [link-unresolved-used, link-resolved]
search: [../inputs/modules]
steps:
  - program: {name: broken, inputs: [import-fn.spvasm, kernel-a.spvasm]}
    expect: {error: build}
  - program: {name: app, inputs: [import-fn.spvasm, kernel-a.spvasm, export-fn.spvasm]}
    expect: {kernels: [k_imp, ka], unresolved: []}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
