version: 1
title: A sampler clamps, repeats or mirrors the coordinates outside an image
class: spec
rules: [image-addressing]
search: [../inputs/kernels]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - image: {name: image, size: 4, channels: 32, format: float}
  - allocate: {name: texels, f32: [10, 20, 30, 40]}
  - append: {list: list, copy_image: {from: texels, to: image}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - create: {name: app, inputs: [images.spvasm]}
  - sampler: {name: clamp, address: clamp, normalized: true}
  - sampler: {name: repeat, address: repeat, normalized: true}
  - sampler: {name: mirror, address: mirror, normalized: true}
  - allocate: {name: places, f32: [-0.125, 0.375, 1.375]}
  - launch:
      module: app
      kernel: sample
      items: 3
      args: [{f32: [0, 0, 0], expect: [10, 20, 40]}, {buffer: places}, {object: image}, {object: clamp}]
  - launch:
      module: app
      kernel: sample
      items: 3
      args: [{f32: [0, 0, 0], expect: [40, 20, 20]}, {buffer: places}, {object: image}, {object: repeat}]
  - launch:
      module: app
      kernel: sample
      items: 3
      args: [{f32: [0, 0, 0], expect: [10, 20, 30]}, {buffer: places}, {object: image}, {object: mirror}]
