version: 1
title: Inputs without kernels make a program without kernels
class: spec
rules: [link-libraries-only]
search: [../inputs/modules]
steps:
  - program: {name: library, inputs: [export-fn.spvasm, export-bar.spvasm]}
    expect: {modules: {created: 1, inputs: [2]}, kernels: []}
  - kernel: {module: library, name: foo}
    expect: {result: INVALID_KERNEL_NAME}
