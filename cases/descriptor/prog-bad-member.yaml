version: 1
title: One bad input fails the program, and does not end the process
class: advisory
rules: [prog-bad-member]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: null-input
      inputs: [kernel-a.spvasm, {file: kernel-b.spvasm, null_pointer: true}]
    expect: {result: error}
    simulator: {result: INVALID_NULL_POINTER}
  - create: {name: no-size, inputs: [kernel-a.spvasm, {file: kernel-b.spvasm, truncate: 0}]}
    expect: {result: error}
    simulator: {result: INVALID_SIZE}
  - create:
      name: garbage
      inputs: [kernel-a.spvasm, {bytes: deadbeefdeadbeefdeadbeefdeadbeefdeadbeefdeadbeef}]
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["input 1"]}
  - create: {name: b, inputs: [kernel-b.spvasm]}
  - create: {name: native, inputs: [kernel-a.spvasm, {native_of: b}]}
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["input 1"]}
