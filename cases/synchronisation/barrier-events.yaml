version: 1
title: A barrier that waits for an event holds back the commands after it
class: spec
rules: [barrier-events]
modes: [build]
steps:
  - list: {name: list, immediate: true}
  - pool: {name: pool, events: [gate, done]}
  - allocate: {name: a, u8: [0]}
  - append: {list: list, barrier: true, after: gate}
  - append: {list: list, fill: {buffer: a, pattern: "01", size: 1}, signal: done}
  - wait: {object: done, milliseconds: 20}
    expect: {result: NOT_READY}
  - signal: {object: gate}
  - wait: {object: done}
