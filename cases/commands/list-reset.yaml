version: 1
title: A list that is reset forgets its commands and takes new ones
class: spec
rules: [list-reset]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - allocate: {name: a, u8: [0, 0]}
  - append: {list: list, fill: {buffer: a, pattern: "01", size: 1}}
  - reset: {object: list}
  - append: {list: list, fill: {buffer: a, offset: 1, pattern: "02", size: 1}}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - read: {buffer: a, u8: [0, 2]}
