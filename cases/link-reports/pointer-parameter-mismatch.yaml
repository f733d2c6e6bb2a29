version: 1
title: A byte pointer is passed to a function that takes a word pointer
class: advisory
rules: [link-mismatch-pointee]
search: [../inputs/link-reports/pointer-parameter-mismatch]
steps:
  - create: {name: forward, inputs: [a.spvasm, b.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch: {module: forward, kernel: run, args: [{u32: [0], expect: [11]}]}
    requires: {execution: true}
  - create: {name: reversed, inputs: [b.spvasm, a.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch: {module: reversed, kernel: run, args: [{u32: [0], expect: [11]}]}
    requires: {execution: true}
