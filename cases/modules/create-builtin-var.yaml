version: 1
title: A built-in variable with import linkage is supplied by the driver
class: spec
rules: [create-builtin-var]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [builtin-var.spvasm]}
    expect: {imports: false, kernels: [k_gid]}
  - launch: {module: app, kernel: k_gid, args: [{u32: [9], expect: [0]}]}
    requires: {execution: true}
