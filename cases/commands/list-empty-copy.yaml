version: 1
title: A copy of no bytes still signals its event
class: advisory
rules: [list-empty-copy]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - pool: {name: pool, events: [done]}
  - allocate: {name: a, u8: [1]}
  - allocate: {name: b, u8: [2]}
  - append: {list: list, copy: {from: a, to: b, size: 0}, signal: done}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - status: {object: done}
    expect: {result: SUCCESS}
  - read: {buffer: b, u8: [2]}
