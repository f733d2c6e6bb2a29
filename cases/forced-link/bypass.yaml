version: 1
title: With today's bypass the driver cannot tell a forced link from a build
class: spec
rules: [create-single]
modes: [link]
search: [../inputs/modules]
steps:
  - program: {name: one, inputs: [kernel-a.spvasm], bypass_one_input: true}
    expect: {calls: [il, compile, link], modules: {created: 1, descriptors: [false]}}
  - program: {name: two, inputs: [import-fn.spvasm, export-fn.spvasm], bypass_one_input: true}
    expect: {modules: {created: 1, descriptors: [true]}}
  - launch: {program: one, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - launch: {program: two, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
