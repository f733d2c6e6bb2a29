version: 1
title: A kernel writes mapped memory, and a copy reads it
class: spec
rules: [virtual-kernel]
search: [../inputs/kernels]
steps:
  - reserve: {name: range, size: 0x200000}
  - physical: {name: pages, size: 0x200000}
  - map: {buffer: range, physical: pages, size: 0x200000}
  - create: {name: app, inputs: [access.spvasm]}
  - launch: {module: app, kernel: store, items: 2, args: [{buffer: range, offset: 0x1ffff8}]}
  - read: {buffer: range, offset: 0x1ffff8, u32: [7, 7]}
