version: 1
title: A wait for an idle queue does not wait for another
class: spec
rules: [queue-independent]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - queue: {name: idle}
  - pool: {name: pool, events: [gate]}
  - append: {list: list, after: gate}
  - execute: {queue: queue, lists: list}
  - wait: {object: idle, milliseconds: 200}
    expect: {result: SUCCESS}
  - signal: {object: gate}
  - wait: {object: queue}
