version: 1
title: A plain submit is one call without a program descriptor
class: spec
rules: [create-single]
modes: [build]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [{file: kernel-a.spvasm, flags: -g}], link_options: -ze-opt-disable}
    expect:
      calls: [il, build]
      modules: {descriptors: [false], flags: [[-g -ze-opt-disable]]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}
