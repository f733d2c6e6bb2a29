version: 1
title: A barrier signals its event only after the commands before it
class: spec
rules: [barrier-signal]
modes: [build]
steps:
  - list: {name: list, immediate: true}
  - pool: {name: pool, events: [gate, passed]}
  - allocate: {name: a, u8: [0]}
  - append: {list: list, fill: {buffer: a, pattern: "01", size: 1}, after: gate}
  - append: {list: list, barrier: true, signal: passed}
  - wait: {object: passed, milliseconds: 20}
    expect: {result: NOT_READY}
  - signal: {object: gate}
  - wait: {object: passed}
  - read: {buffer: a, u8: [1]}
