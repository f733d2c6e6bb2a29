version: 1
title: An event orders the commands of two queues
class: spec
rules: [event-between-queues]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - queue: {name: other}
  - list: {name: reader}
  - pool: {name: pool, events: [filled]}
  - allocate: {name: a, u8: {fill: 0, count: 65536}}
  - allocate: {name: b, u8: {fill: 0, count: 65536}}
  - append: {list: list, fill: {buffer: a, pattern: "04", size: 65536}, signal: filled}
  - append: {list: reader, copy: {from: a, to: b, size: 65536}, after: filled}
  - execute: {queue: queue, lists: list}
  - execute: {queue: other, lists: reader}
  - wait: {object: other}
  - wait: {object: queue}
  - read: {buffer: b, u8: {fill: 4, count: 65536}}
