version: 1
title: A copy to or from memory skips the gaps between its rows
class: spec
rules: [image-pitch]
modes: [build]
requires: {api: "1.3", extensions: [ZE_extension_image_copy]}
steps:
  - queue: {name: queue}
  - list: {name: list}
  - image: {name: image, size: [2, 2], channels: 32, format: uint}
  - allocate: {name: a, u32: [1, 2, 8, 3, 4, 8]}
  - allocate: {name: b, u32: {fill: 9, count: 8}}
  - append: {list: list, copy_image: {from: a, to: image, pitches: [12, 24]}}
  - append: {list: list, barrier: true}
  - append: {list: list, copy_image: {from: image, to: b, pitches: [16, 32]}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: b, u32: [1, 2, 9, 9, 3, 4, 9, 9]}
