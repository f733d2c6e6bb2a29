version: 1
title: A module cut off before its kernel is refused, not taken for an empty one
class: advisory
rules: [create-truncated-accepted]
search: [../inputs/modules]
steps:
  # Only OpFunctionEnd is missing here, so a lenient driver can still give the kernel.
  - create: {name: last-word, inputs: [{file: kernel-a.spvasm, truncate: -4}]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
  - create: {name: first-4, inputs: [{file: kernel-a.spvasm, truncate: 4}]}
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
  - create: {name: first-20, inputs: [{file: kernel-a.spvasm, truncate: 20}]}
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
  - create: {name: first-112, inputs: [{file: kernel-a.spvasm, truncate: 112}]}
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
