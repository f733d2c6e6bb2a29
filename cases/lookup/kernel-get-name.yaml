version: 1
title: A kernel's name comes with its NUL, and never overruns the buffer
class: spec
rules: [kernel-get-name]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
  - kernel: {module: app, name: ka}
    expect: {result: SUCCESS}
  - kernel_name: {kernel: ka, size: 0}
    expect: {size: 3}
  - kernel_name: {kernel: ka, size: 50, null_buffer: true}
    expect: {size: 3}
  - kernel_name: {kernel: ka, size: 3}
    expect: {text: ka}
  - kernel_name: {kernel: ka, size: 50}
    expect: {text: ka}
  - kernel_name: {kernel: ka, size: 1}
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS, text: ""}
  - kernel_name: {kernel: ka, size: 2}
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS, text: k}
