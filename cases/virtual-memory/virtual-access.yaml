version: 1
title: A range has no access until it is mapped, and then the one last set
class: spec
rules: [virtual-access]
modes: [build]
steps:
  - reserve: {name: range, size: 0x200000}
  - physical: {name: pages, size: 0x200000}
  - get_access: {buffer: range, size: 0x200000}
    expect: {text: none}
  - map: {buffer: range, physical: pages, size: 0x200000}
  - get_access: {buffer: range, size: 0x200000}
    expect: {text: read_write, size: 0x200000}
  - set_access: {buffer: range, size: 0x200000, access: read_only}
  - get_access: {buffer: range, size: 0x200000}
    expect: {text: read_only}
