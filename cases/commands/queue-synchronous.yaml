version: 1
title: A synchronous queue or list has ended its work when the call returns
class: spec
rules: [queue-synchronous]
modes: [build]
steps:
  - queue: {name: queue, synchronous: true}
  - list: {name: list}
  - list: {name: now, immediate: true, synchronous: true}
  - pool: {name: pool, events: [executed, appended]}
  - allocate: {name: a, u8: {fill: 0, count: 4096}}
  - append: {list: list, fill: {buffer: a, pattern: "01", size: 4096}, signal: executed}
  - execute: {queue: queue, lists: list}
  - status: {object: executed}
    expect: {result: SUCCESS}
  - append: {list: now, fill: {buffer: a, pattern: "02", size: 4096}, signal: appended}
  - status: {object: appended}
