version: 1
title: A program of no inputs is an error, not a crash
class: advisory
rules: [prog-count-0]
modes: [link]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: []}
    expect: {result: error}
    simulator: {result: INVALID_SIZE}
