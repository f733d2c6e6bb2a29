version: 1
title: An event has the same state in both processes
class: spec
rules: [ipc-event-signal]
modes: [build]
steps:
  - pool: {name: pool, events: [ours, theirs], ipc: true}
  - peer:
      share: [pool]
      steps:
        - signal: {object: theirs}
        - status: {object: ours}
          expect: {result: NOT_READY}
  - status: {object: theirs}
    expect: {result: SUCCESS}
