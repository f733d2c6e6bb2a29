# Translators give each module the lowest version that it needs.
version: 1
title: Inputs of different SPIR-V versions link
class: advisory
rules: [link-versions-differ]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: import-fn.spvasm, version: "1.0"}, export-fn.spvasm]}
    expect: {imports: false, kernels: [k_imp]}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
