version: 1
title: Modules without imports link, even with kernels of one name
class: spec
rules: [dyn-nothing-to-do]
search: [../inputs/modules]
steps:
  - create: {name: a, inputs: [kernel-a.spvasm]}
  - create: {name: other, inputs: [kernel-a-other.spvasm]}
  - dynamic_link: {modules: [a, other]}
    expect: {result: SUCCESS}
    simulator: {log_empty: true}
  - launch: {module: a, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - launch: {module: other, kernel: ka, args: [{u32: [0], expect: [0x5a5a0002], marker: true}]}
