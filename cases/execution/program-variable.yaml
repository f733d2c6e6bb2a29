version: 1
title: A program-scope variable lasts from launch to launch, and each module has its own
class: spec
search: [../inputs/kernels]
steps:
  - create: {name: first, inputs: [{file: counter.spvasm, flags: -ze-take-global-address}]}
  - create: {name: second, inputs: [counter.spvasm]}
  - launch: {module: first, kernel: count, args: [{u32: [0], expect: [41]}]}
  - launch: {module: first, kernel: count, args: [{u32: [0], expect: [42]}]}
  - launch: {module: second, kernel: count, args: [{u32: [0], expect: [41]}]}
  - global_pointer: {module: first, name: counter}
    expect: {size: 4}
  - read: {buffer: counter, u32: [42]}
