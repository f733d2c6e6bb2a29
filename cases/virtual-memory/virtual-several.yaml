version: 1
title: One reservation holds several mappings, and a copy passes from one to the next
class: spec
rules: [virtual-several]
modes: [build]
steps:
  - reserve: {name: range, size: 0x400000}
  - physical: {name: pages, size: 0x200000}
  - physical: {name: more, size: 0x200000}
  - map: {buffer: range, physical: pages, size: 0x200000}
  - map: {buffer: range, offset: 0x200000, physical: more, size: 0x200000}
  - allocate: {name: a, u32: [1, 2, 3, 4]}
  - copy: {from: a, to: range, to_offset: 0x1ffff8, size: 16}
  - read: {buffer: range, offset: 0x1ffff8, u32: [1, 2, 3, 4]}
