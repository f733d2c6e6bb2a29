version: 1
title: A queue refuses the fence of another
class: advisory
rules: [fence-other-queue]
modes: [build]
steps:
  - queue: {name: queue}
  - list: {name: list}
  - queue: {name: other}
  - fence: {name: fence, queue: other}
  - execute: {queue: queue, lists: list, fence: fence}
    expect: {result: error}
    simulator: {result: INVALID_SYNCHRONIZATION_OBJECT, log: another queue}
