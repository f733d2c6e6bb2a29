version: 1
title: A SPIR-V 1.0 kernel links with a 1.4 library
class: advisory
rules: [link-versions-differ]
requires: {spirv: "1.4"}
search: [../inputs/link-reports/mixed-versions]
steps:
  - create: {name: forward, inputs: [a.spvasm, b.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch: {module: forward, kernel: run, args: [{u32: [0], expect: [23]}]}
    requires: {execution: true}
  - create: {name: reversed, inputs: [b.spvasm, a.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch: {module: reversed, kernel: run, args: [{u32: [0], expect: [23]}]}
    requires: {execution: true}
