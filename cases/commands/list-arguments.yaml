version: 1
title: A launch keeps the arguments that its kernel had when it was appended
class: spec
rules: [list-arguments]
search: [../inputs/kernels]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - create: {name: app, inputs: [access.spvasm]}
  - kernel: {module: app, name: store}
  - allocate: {name: a, u32: [0, 0]}
  - allocate: {name: b, u32: [0, 0]}
  - append: {list: list, launch: {kernel: store, args: [{buffer: a}]}}
  - append: {list: list, launch: {kernel: store, args: [{buffer: b, offset: 4}]}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: a, u32: [7, 0]}
  - read: {buffer: b, u32: [0, 7]}
