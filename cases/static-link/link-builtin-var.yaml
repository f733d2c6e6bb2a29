version: 1
title: Each input may import the same built-in variable
class: spec
rules: [link-builtin-var]
search: [../inputs/modules]
steps:
  - create: {name: one, inputs: [builtin-var.spvasm, kernel-a.spvasm]}
    expect: {imports: false, kernels: [k_gid, ka]}
  - create: {name: two, inputs: [builtin-var.spvasm, builtin-var-second.spvasm]}
    expect: {imports: false, kernels: [k_gid, k_gid2]}
  - launch: {module: two, kernel: k_gid, args: [{u32: [9], expect: [0]}]}
    requires: {execution: true}
  - launch: {module: two, kernel: k_gid2, args: [{u32: [9], expect: [0]}]}
    requires: {execution: true}
