version: 1
title: An in-order immediate list needs no events between its commands
class: spec
rules: [list-in-order]
modes: [build]
requires: {api: "1.7"}
steps:
  - list: {name: list, immediate: true, in_order: true}
  - allocate: {name: a, u8: {fill: 0, count: 65536}}
  - allocate: {name: b, u8: {fill: 0, count: 65536}}
  - append: {list: list, fill: {buffer: a, pattern: "05", size: 65536}}
  - append: {list: list, copy: {from: a, to: b, size: 65536}}
  - append: {list: list, fill: {buffer: a, pattern: "06", size: 65536}}
  - wait: {object: list}
  - read: {buffer: b, u8: {fill: 5, count: 65536}}
