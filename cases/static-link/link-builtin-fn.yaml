version: 1
title: An OpenCL built-in function is not unresolved in a link
class: advisory
rules: [link-builtin-fn]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [builtin-fn-opencl.spvasm, kernel-a.spvasm]}
    expect: {imports: false, kernels: [k_fn, ka]}
  - launch: {module: app, kernel: k_fn, args: [{u32: [9], expect: [0]}]}
    requires: {execution: true}
