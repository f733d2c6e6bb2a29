version: 1
title: A copy of a region goes from one origin to the other, and leaves the rest
class: spec
rules: [image-region]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - image: {name: first, size: [4, 3], channels: 32, format: uint}
  - image: {name: second, size: [3, 3], channels: 32, format: uint}
  - allocate: {name: a, u32: {count: 12}}
  - allocate: {name: b, u32: {fill: 99, count: 9}}
  - append: {list: list, copy_image: {from: a, to: first}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: b, to: second}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: first, to: second, size: [2, 2], from_origin: [2, 1], to_origin: [1, 0]}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: second, to: b}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: b, u32: [99, 6, 7, 99, 10, 11, 99, 99, 99]}
