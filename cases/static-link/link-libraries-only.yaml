version: 1
title: Inputs without a kernel link
class: spec
rules: [link-libraries-only]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [export-fn.spvasm, export-bar.spvasm]}
    expect: {imports: false, kernels: []}
