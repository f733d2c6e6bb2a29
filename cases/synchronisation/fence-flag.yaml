version: 1
title: A fence starts signalled only if its flag says so
class: spec
rules: [fence-flag]
modes: [build]
steps:
  - queue: {name: queue}
  - fence: {name: plain, queue: queue}
  - fence: {name: flagged, queue: queue, signalled: true}
  - status: {object: plain}
    expect: {result: NOT_READY}
  - status: {object: flagged}
  - reset: {object: flagged}
  - status: {object: flagged}
    expect: {result: NOT_READY}
