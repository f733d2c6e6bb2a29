version: 1
title: A fence is signalled when its execution ends, and again after a reset
class: spec
rules: [fence-execution]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - fence: {name: fence, queue: queue}
  - pool: {name: pool, events: [gate]}
  - append: {list: list, after: gate}
  - execute: {queue: queue, lists: list, fence: fence}
  - wait: {object: fence, milliseconds: 5}
    expect: {result: NOT_READY}
  - signal: {object: gate}
  - wait: {object: fence}
  - reset: {object: fence}
  - status: {object: fence}
    expect: {result: NOT_READY}
  - execute: {queue: queue, lists: list, fence: fence}
  - wait: {object: fence}
