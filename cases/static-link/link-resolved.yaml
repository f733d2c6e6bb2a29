version: 1
title: An import is bound to an export, in either order and with no flag
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm, export-fn.spvasm]}
    expect: {imports: false, kernels: [k_imp]}
    simulator: {log_empty: true}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
  - create: {name: reversed, inputs: [export-fn.spvasm, import-fn.spvasm]}
    expect: {imports: false, kernels: [k_imp]}
  - launch:
      module: reversed
      kernel: k_imp
      args: [{u32: [0], expect: [0x5a5a0010], marker: true}]
