version: 1
title: Building a bundle gives each embedded image its own module
class: spec
rules: [const-default-and-set]
search: [../inputs/modules]
steps:
  - bundle: {name: input, inputs: [spec-const-a.spvasm, kernel-a.spvasm]}
    expect: {calls: [], modules: {created: 0}}
  - build: {name: app, bundle: input, constants: [{id: 7, u32: 0x5a5a0070}]}
    expect: {modules: {created: 2, inputs: [1, 1]}, kernels: [k_spec_a, ka]}
  - launch: {program: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
