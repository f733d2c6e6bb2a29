version: 1
title: A module with one kernel is created, and its input may then be freed
class: spec
rules: [create-single]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
    expect: {imports: false, kernels: [ka]}
    simulator: {log_empty: true}
  - launch: {module: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - create: {name: old, inputs: [{file: kernel-a.spvasm, version: "1.0"}]}
    expect: {imports: false, kernels: [ka]}
  - launch: {module: old, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
