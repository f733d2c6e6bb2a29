version: 1
title: Each handle opens at the start of its own allocation
class: spec
rules: [ipc-neighbours]
modes: [build]
steps:
  - allocate: {name: a, u32: [1]}
  - allocate: {name: b, u32: [2]}
  - peer:
      share: [b, a]
      steps:
        - read: {buffer: a, u32: [1]}
        - read: {buffer: b, u32: [2]}
