version: 1
title: A barrier puts all earlier commands before all later ones
class: spec
rules: [barrier-order]
search: [../inputs/kernels]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - create: {name: app, inputs: [access.spvasm]}
  - allocate: {name: a, u32: {fill: 0, count: 4096}}
  - allocate: {name: b, u32: {fill: 0, count: 4096}}
  - append: {list: list, launch: {module: app, kernel: store, items: 4096, group: 32, args: [{buffer: a}]}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy: {from: a, to: b, size: 16384}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: b, u32: {fill: 7, count: 4096}}
