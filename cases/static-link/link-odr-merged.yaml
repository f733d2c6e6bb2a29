version: 1
title: Link-once definitions of one name are merged
class: spec
rules: [link-odr-merged]
requires: {extensions: [ZE_extension_linkonce_odr]}
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [odr-fn-kernel-a.spvasm, odr-fn-kernel-b.spvasm]}
    expect: {imports: false, kernels: [k_odr_a, k_odr_b]}
  - launch: {module: app, kernel: k_odr_a, args: [{u32: [0], expect: [0x5a5a0022], marker: true}]}
  - launch: {module: app, kernel: k_odr_b, args: [{u32: [0], expect: [0x5a5a0022], marker: true}]}
