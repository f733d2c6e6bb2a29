# The specification asks for a null pointer here.
version: 1
title: An empty list of constants, as runtimes pass it, keeps the defaults
class: advisory
rules: [const-default-and-set]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: spec-const-a.spvasm, constants: []}]}
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0060], marker: true}]}
