version: 1
title: A link-once definition satisfies an import, however many copies there are
class: spec
rules: [link-odr-import]
requires: {extensions: [ZE_extension_linkonce_odr]}
search: [../inputs/modules]
steps:
  - create: {name: one, inputs: [import-fn.spvasm, odr-fn.spvasm]}
    expect: {imports: false, kernels: [k_imp]}
  - launch: {module: one, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0020], marker: true}]}
  - create: {name: two, inputs: [import-fn.spvasm, odr-fn.spvasm, odr-fn-other.spvasm]}
    expect: {imports: false, kernels: [k_imp]}
  - launch:
      module: two
      kernel: k_imp
      args: [{u32: [0], expect_any: [[0x5a5a0020], [0x5a5a0021]], marker: true}]
  - create: {name: variable, inputs: [import-var.spvasm, odr-var.spvasm, odr-var.spvasm]}
    expect: {imports: false, kernels: [k_var]}
  - launch:
      module: variable
      kernel: k_var
      args: [{u32: [0], expect: [0x5a5a0054], marker: true}]
