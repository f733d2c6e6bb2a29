version: 1
title: A number that names no format is INVALID_ENUMERATION
class: spec
rules: [create-bad-format]
modes: [build]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm], format: invalid}
    expect: {result: INVALID_ENUMERATION}
