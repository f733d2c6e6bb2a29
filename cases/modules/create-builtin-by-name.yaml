version: 1
title: A built-in that only its name identifies is supplied by the driver
class: advisory
rules: [create-builtin-by-name]
search: [../inputs/modules]
steps:
  - create: {name: variable, inputs: [builtin-var-undecorated.spvasm]}
    expect: {imports: false, kernels: [k_gid]}
  - launch: {module: variable, kernel: k_gid, args: [{u32: [9], expect: [0]}]}
    requires: {execution: true}
  - create: {name: function, inputs: [builtin-fn-opencl.spvasm]}
    expect: {imports: false, kernels: [k_fn]}
  - launch: {module: function, kernel: k_fn, args: [{u32: [9], expect: [0]}]}
    requires: {execution: true}
