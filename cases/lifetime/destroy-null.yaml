version: 1
title: Destroying a null module is an error, not a crash
class: advisory
rules: [destroy-null]
modes: [build]
search: [../inputs/modules]
steps:
  - destroy: {omit: [hModule]}
    expect: {result: error}
    simulator: {result: INVALID_NULL_HANDLE}
