version: 1
title: A command waits for all of its events
class: spec
rules: [event-holds]
modes: [build]
steps:
  - list: {name: list, immediate: true}
  - pool: {name: pool, events: [first, second, done]}
  - allocate: {name: a, u8: [0]}
  - append: {list: list, fill: {buffer: a, pattern: "03", size: 1}, after: [first, second], signal: done}
  - signal: {object: first}
  - wait: {object: done, milliseconds: 20}
    expect: {result: NOT_READY}
  - signal: {object: second}
  - wait: {object: done}
  - read: {buffer: a, u8: [3]}
