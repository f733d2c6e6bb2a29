version: 1
title: Neither a reservation nor physical memory can be empty
class: spec
rules: [virtual-size]
modes: [build]
steps:
  - reserve: {name: range, size: 0}
    expect: {result: UNSUPPORTED_SIZE}
  - physical: {name: pages, size: 0}
    expect: {result: UNSUPPORTED_SIZE}
