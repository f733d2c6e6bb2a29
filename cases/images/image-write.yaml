version: 1
title: A kernel's texels are stored in the image's format
class: spec
rules: [image-write]
search: [../inputs/kernels]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - image: {name: image, size: [2, 2], channels: [16, 16], format: uint}
  - create: {name: app, inputs: [images.spvasm]}
  - launch: {module: app, kernel: paint, items: [2, 2], args: [{object: image}]}
  - allocate: {name: a, u16: {fill: 9, count: 8}}
  - append: {list: list, copy_image: {from: image, to: a}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: a, u16: [0, 1, 1, 1, 10, 1, 11, 1]}
