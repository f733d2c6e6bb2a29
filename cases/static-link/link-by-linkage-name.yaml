version: 1
title: Symbols are bound by linkage name, not by debug name
class: spec
rules: [link-by-linkage-name]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm, export-fn-debug-name.spvasm]}
    expect: {imports: false, kernels: [k_imp]}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0016], marker: true}]}
