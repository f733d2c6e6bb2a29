# C++ compilers emit them for inline functions, and no runtime checks the extension first.
version: 1
title: Link-once definitions work even if the driver does not list the extension
class: advisory
rules: [link-odr-merged, link-odr-import]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [odr-fn-kernel-a.spvasm, odr-fn-kernel-b.spvasm]}
    expect: {imports: false, kernels: [k_odr_a, k_odr_b]}
  - launch: {module: app, kernel: k_odr_a, args: [{u32: [0], expect: [0x5a5a0022], marker: true}]}
  - launch: {module: app, kernel: k_odr_b, args: [{u32: [0], expect: [0x5a5a0022], marker: true}]}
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
