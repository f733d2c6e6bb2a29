version: 1
title: A copy without a region moves every layer of an array
class: spec
rules: [image-array]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - image: {name: lines, size: 2, layers: 3, channels: 32, format: uint}
  - image: {name: planes, size: [1, 2], layers: 3, channels: 32, format: uint}
  - allocate: {name: a, u32: [1, 2, 3, 4, 5, 6]}
  - allocate: {name: b, u32: {fill: 0, count: 6}}
  - allocate: {name: c, u32: {fill: 0, count: 6}}
  - append: {list: list, copy_image: {from: a, to: lines}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: a, to: planes}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: lines, to: b}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: planes, to: c}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: b, u32: [1, 2, 3, 4, 5, 6]}
  - read: {buffer: c, u32: [1, 2, 3, 4, 5, 6]}
