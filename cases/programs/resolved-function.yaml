version: 1
title: An imported function is bound to its export, in either order
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn.spvasm, export-fn.spvasm]}
    expect: {modules: {created: 1, inputs: [2]}, kernels: [k_imp], unresolved: []}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
  - program: {name: reversed, inputs: [export-fn.spvasm, import-fn.spvasm]}
    expect: {modules: {created: 1, inputs: [2]}, kernels: [k_imp], unresolved: []}
  - launch: {program: reversed, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
