version: 1
title: Two processes see each other's writes to shared device memory
class: spec
rules: [ipc-memory]
modes: [build]
steps:
  - allocate: {name: a, u32: [1, 2, 3]}
  - peer:
      share: [a]
      steps:
        - read: {buffer: a, u32: [1, 2, 3]}
        - allocate: {name: own, u32: [8]}
        - copy: {from: own, to: a, to_offset: 4, size: 4}
        - destroy: {object: a}
  - read: {buffer: a, u32: [1, 8, 3]}
