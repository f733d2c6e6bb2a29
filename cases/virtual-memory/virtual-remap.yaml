version: 1
title: Physical memory keeps its contents when it is mapped elsewhere
class: spec
rules: [virtual-remap]
modes: [build]
steps:
  - reserve: {name: range, size: 0x200000}
  - physical: {name: pages, size: 0x200000}
  - reserve: {name: elsewhere, size: 0x200000}
  - map: {buffer: range, physical: pages, size: 0x200000}
  - allocate: {name: a, u32: [5, 6]}
  - copy: {from: a, to: range, size: 8}
  - unmap: {buffer: range, size: 0x200000}
  - destroy: {object: range}
  - map: {buffer: elsewhere, physical: pages, size: 0x200000}
  - read: {buffer: elsewhere, u32: [5, 6]}
