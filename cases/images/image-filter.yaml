version: 1
title: A linear sampler blends the two nearest texels
class: spec
rules: [image-filter]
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
  - sampler: {name: linear, address: clamp, linear: true}
  - allocate: {name: places, f32: [0.5, 1.0, 2.75]}
  - launch:
      module: app
      kernel: sample
      items: 3
      args: [{f32: [0, 0, 0], expect: [10, 15, 32.5], tolerance: {absolute: 0.1}}, {buffer: places}, {object: image}, {object: linear}]
