version: 1
title: A command waits for an event that a command of another process signals
class: spec
rules: [ipc-event-wait]
modes: [build]
steps:
  - list: {name: list, immediate: true}
  - pool: {name: pool, events: [filled], ipc: true}
  - pool: {name: private, events: [done]}
  - allocate: {name: a, u8: [0, 0]}
  - allocate: {name: b, u8: [0, 0]}
  - append: {list: list, copy: {from: a, to: b, size: 2}, after: filled, signal: done}
  - peer:
      share: [pool, a]
      steps:
        - list: {name: list, immediate: true, synchronous: true}
        - append: {list: list, fill: {buffer: a, pattern: "06", size: 2}, signal: filled}
  - wait: {object: done}
  - read: {buffer: b, u8: [6, 6]}
