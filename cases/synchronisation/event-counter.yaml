version: 1
title: A counter-based event stands for its latest command, and needs no reset
class: spec
rules: [event-counter]
modes: [build]
requires: {api: "1.8", extensions: [ZE_experimental_event_pool_counter_based]}
steps:
  - list: {name: list, immediate: true, in_order: true}
  - pool: {name: counters, events: [done], counter_based: true}
  - pool: {name: pool, events: [gate]}
  - allocate: {name: a, u8: [0]}
  - append: {list: list, fill: {buffer: a, pattern: "01", size: 1}, signal: done}
  - wait: {object: done}
  - append: {list: list, fill: {buffer: a, pattern: "02", size: 1}, after: gate, signal: done}
  - status: {object: done}
    expect: {result: NOT_READY}
  - signal: {object: gate}
  - wait: {object: done}
  - read: {buffer: a, u8: [2]}
