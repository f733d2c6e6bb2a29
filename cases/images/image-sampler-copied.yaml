version: 1
title: A launch keeps its sampler, which SYCL destroys before the kernel has run
class: advisory
rules: [image-sampler-copied]
search: [../inputs/kernels]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - image: {name: image, size: 4, channels: 32, format: float}
  - sampler: {name: mirror, address: mirror, normalized: true}
  - create: {name: app, inputs: [images.spvasm]}
  - allocate: {name: texels, f32: [10, 20, 30, 40]}
  - allocate: {name: out, f32: [0]}
  - append: {list: list, copy_image: {from: texels, to: image}}
  - append: {list: list, barrier: true}
  - append:
      list: list
      launch: {module: app, kernel: sample, args: [{buffer: out}, {f32: [1.375]}, {object: image}, {object: mirror}]}
  - destroy: {object: mirror}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: out, f32: [30]}
