version: 1
title: A call to a __spirv_ function that does not exist is named in the log
class: advisory
rules: [create-spirv-fn-undefined]
search: [../inputs/modules]
steps:
  - create: {name: unknown, inputs: [builtin-fn-spirv-unknown.spvasm]}
    expect: {result: [MODULE_BUILD_FAILURE, SUCCESS], imports: true, log: __spirv_NoSuchCall}
    simulator: {result: MODULE_BUILD_FAILURE}
  # This one stands for a real built-in, which a driver may know by that name.
  - create: {name: known, inputs: [builtin-fn-spirv.spvasm]}
    expect: {result: [SUCCESS, MODULE_BUILD_FAILURE]}
    simulator: {result: SUCCESS, imports: false, kernels: [k_fn]}
  - launch: {module: known, kernel: k_fn, args: [{u32: [9], expect: [0]}]}
    requires: {simulator: true}
