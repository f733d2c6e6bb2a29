# The specification calls the field ignored, yet also lists an error for a null one, which the
# validation layer returns.
version: 1
title: The outer descriptor's input may be null
class: advisory
rules: [prog-outer-input-null]
modes: [link]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm, export-fn.spvasm], omit: [pInputModule]}
    expect: {imports: false, kernels: [k_imp]}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
