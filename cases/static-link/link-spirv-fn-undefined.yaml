version: 1
title: A link names a __spirv_ function that does not exist
class: advisory
rules: [link-spirv-fn-undefined]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [builtin-fn-spirv-unknown.spvasm, kernel-a.spvasm]}
    expect: {result: [MODULE_BUILD_FAILURE, SUCCESS], imports: true, log: __spirv_NoSuchCall}
    simulator: {result: MODULE_BUILD_FAILURE}
