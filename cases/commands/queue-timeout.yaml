version: 1
title: A wait for a busy queue ends with NOT_READY, and leaves the work alone
class: spec
rules: [queue-timeout]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - pool: {name: pool, events: [gate]}
  - append: {list: list, after: gate}
  - execute: {queue: queue, lists: list}
  - status: {object: queue}
    expect: {result: NOT_READY}
  - wait: {object: queue, milliseconds: 5}
    expect: {result: NOT_READY}
  - signal: {object: gate}
  - wait: {object: queue}
