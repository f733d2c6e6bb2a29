version: 1
title: A queue runs the lists of one execution in their order
class: spec
rules: [queue-order]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: first}
  - list: {name: second}
  - allocate: {name: a, u8: [0, 0]}
  - allocate: {name: b, u8: [0, 0]}
  - append: {list: first, fill: {buffer: a, pattern: "07", size: 2}}
  - append: {list: first, barrier: true}
  - append: {list: second, copy: {from: a, to: b, size: 2}}
  - execute: {queue: queue, lists: [first, second]}
  - wait: {object: queue}
  - read: {buffer: b, u8: [7, 7]}
