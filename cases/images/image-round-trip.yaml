version: 1
title: A volume comes back unchanged from memory through two images
class: spec
rules: [image-round-trip]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - image: {name: first, size: [3, 2, 2], channels: [8, 8, 8, 8], format: uint}
  - image: {name: second, size: [3, 2, 2], channels: [8, 8, 8, 8], format: uint}
  - allocate: {name: a, u8: {from: 1, count: 48}}
  - allocate: {name: b, u8: {fill: 0, count: 52}}
  - append: {list: list, copy_image: {from: a, to: first}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: first, to: second}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: second, to: b}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: b, u8: {from: 1, count: 48}}
  - read: {buffer: b, offset: 48, u8: [0, 0, 0, 0]}
