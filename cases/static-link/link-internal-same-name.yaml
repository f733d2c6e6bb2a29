version: 1
title: Private functions of one name stay apart
class: spec
rules: [link-internal-same-name]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [internal-a.spvasm, internal-b.spvasm]}
    expect: {imports: false, kernels: [k_int_a, k_int_b]}
  - launch: {module: app, kernel: k_int_a, args: [{u32: [0], expect: [0x5a5a0040], marker: true}]}
  - launch: {module: app, kernel: k_int_b, args: [{u32: [0], expect: [0x5a5a0041], marker: true}]}
