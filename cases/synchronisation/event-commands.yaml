version: 1
title: A list signals and resets events when it runs, not when it is recorded
class: spec
rules: [event-commands]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - pool: {name: pool, events: [raised, lowered]}
  - signal: {object: lowered}
  - append: {list: list, signal: raised}
  - append: {list: list, reset: lowered}
  - status: {object: raised}
    expect: {result: NOT_READY}
  - status: {object: lowered}
  - execute: {queue: queue, lists: list}
  - wait: {object: queue}
  - status: {object: raised}
  - status: {object: lowered}
    expect: {result: NOT_READY}
