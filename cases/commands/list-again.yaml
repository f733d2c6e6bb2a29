version: 1
title: A list reads its memory each time that it is executed, not when it is recorded
class: spec
rules: [list-again]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - allocate: {name: a, u32: [1]}
  - allocate: {name: b, u32: [0]}
  - allocate: {name: later, u32: [2]}
  - append: {list: list, copy: {from: a, to: b, size: 4}}
  - read: {buffer: b, u32: [0]}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: b, u32: [1]}
  - copy: {from: later, to: a, size: 4}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: b, u32: [2]}
