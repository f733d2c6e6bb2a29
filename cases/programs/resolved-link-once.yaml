version: 1
title: Copies of a link-once function are merged, and satisfy an import
class: spec
rules: [link-odr-merged, link-odr-import]
requires: {extensions: [ZE_extension_linkonce_odr]}
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [odr-fn-kernel-a.spvasm, odr-fn-kernel-b.spvasm, import-fn.spvasm]}
    expect: {kernels: [k_odr_a, k_odr_b, k_imp], unresolved: []}
  - launch: {program: app, kernel: k_odr_b, args: [{u32: [0], expect: [0x5a5a0022], marker: true}]}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0022], marker: true}]}
