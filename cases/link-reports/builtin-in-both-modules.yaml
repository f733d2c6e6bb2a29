version: 1
title: A kernel and its library each import the same built-in
class: spec
rules: [link-builtin-var]
requires: {spirv: "1.4"}
search: [../inputs/link-reports/builtin-in-both-modules]
steps:
  - create: {name: forward, inputs: [a.spvasm, b.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch:
      module: forward
      kernel: run
      items: 8
      group: 4
      args: [{u32: {fill: 0, count: 8}, expect: {from: 50, count: 8}}]
    requires: {execution: true}
  - create: {name: reversed, inputs: [b.spvasm, a.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch:
      module: reversed
      kernel: run
      items: 8
      group: 4
      args: [{u32: {fill: 0, count: 8}, expect: {from: 50, count: 8}}]
    requires: {execution: true}
