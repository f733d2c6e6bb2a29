version: 1
title: An input with debug information links in either position
class: advisory
rules: [link-resolved]
search: [../inputs/link-reports/debug-scope-ids]
steps:
  - create: {name: forward, inputs: [a.spvasm, b.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch: {module: forward, kernel: run, args: [{u32: [0], expect: [12]}]}
    requires: {execution: true}
  - create: {name: reversed, inputs: [b.spvasm, a.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch: {module: reversed, kernel: run, args: [{u32: [0], expect: [12]}]}
    requires: {execution: true}
