version: 1
title: Addresses that are mapped cannot be mapped again
class: advisory
rules: [virtual-overlap]
modes: [build]
steps:
  - reserve: {name: range, size: 0x200000}
  - physical: {name: pages, size: 0x200000}
  - physical: {name: more, size: 0x200000}
  - map: {buffer: range, physical: pages, size: 0x200000}
  - map: {buffer: range, physical: more, size: 0x200000}
    expect: {result: error}
    simulator: {result: INVALID_ARGUMENT, log: mapped already}
