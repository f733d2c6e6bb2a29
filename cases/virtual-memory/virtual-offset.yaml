version: 1
title: A mapping starts at its offset into the physical memory
class: spec
rules: [virtual-offset]
modes: [build]
steps:
  - reserve: {name: whole, size: 0x400000}
  - reserve: {name: half, size: 0x200000}
  - physical: {name: pages, size: 0x400000}
  - map: {buffer: whole, physical: pages, size: 0x400000}
  - allocate: {name: a, u32: [5, 6]}
  - copy: {from: a, to: whole, to_offset: 0x200000, size: 8}
  - unmap: {buffer: whole, size: 0x400000}
  - map: {buffer: half, physical: pages, physical_offset: 0x200000, size: 0x200000}
  - read: {buffer: half, u32: [5, 6]}
