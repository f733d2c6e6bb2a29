version: 1
title: A module needs no kernel
class: spec
rules: [create-no-kernels]
search: [../inputs/modules]
steps:
  - create: {name: empty, inputs: [empty.spvasm]}
    expect: {imports: false, kernels: []}
  - create: {name: function, inputs: [export-fn.spvasm]}
    expect: {imports: false}
    simulator: {kernels: []}
  - create: {name: variable, inputs: [export-var.spvasm]}
    expect: {imports: false}
    simulator: {kernels: []}
