version: 1
title: A kernel in two inputs fails the link, and the log names it
class: advisory
rules: [link-duplicate-kernel]
search: [../inputs/modules]
steps:
  - create: {name: different, inputs: [kernel-a.spvasm, kernel-a-other.spvasm]}
    expect: {result: error, log: ka}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`ka`", "input 0", "input 1"]}
  - create: {name: same, inputs: [kernel-a.spvasm, kernel-a.spvasm]}
    expect: {result: error, log: ka}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`ka`", "input 0", "input 1"]}
