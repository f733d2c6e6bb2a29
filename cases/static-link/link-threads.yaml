version: 1
title: Several threads may link at once
class: spec
rules: [link-threads]
search: [../inputs/modules]
steps:
  - create: {name: first, inputs: [import-fn.spvasm, export-fn.spvasm], threads: 4}
    expect: {imports: false, kernels: [k_imp]}
  - create: {name: second, inputs: [import-fn.spvasm, export-fn.spvasm], threads: 4}
    expect: {imports: false, kernels: [k_imp]}
  - create: {name: third, inputs: [import-fn.spvasm, export-fn.spvasm], threads: 4}
    expect: {imports: false, kernels: [k_imp]}
  - launch: {module: third, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
