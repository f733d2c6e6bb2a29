version: 1
title: A fill repeats its pattern over its range and no further
class: spec
rules: [list-fill]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - allocate: {name: a, u32: {fill: 9, count: 8}}
  - append: {list: list, fill: {buffer: a, offset: 8, pattern: "0100000002000000", size: 16}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: a, u32: [9, 9, 1, 2, 1, 2, 9, 9]}
