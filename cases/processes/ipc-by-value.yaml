version: 1
title: A handle's bytes are all that the other process needs
class: advisory
rules: [ipc-by-value]
modes: [build]
steps:
  - allocate: {name: a, u32: [1]}
  - peer:
      share: [a]
      by_value: true
      steps:
        - read: {buffer: a, u32: [1]}
