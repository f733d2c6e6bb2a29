version: 1
title: A program of one input is one module, built or linked
class: spec
rules: [create-single, prog-count-1]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [kernel-a.spvasm]}
    expect: {modules: {created: 1, inputs: [1], dynamic_links: []}, kernels: [ka], unresolved: []}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
