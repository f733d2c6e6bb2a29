version: 1
title: Missing the build call under forced link is a known false error
class: spec
rules: [create-single]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [kernel-a.spvasm]}
    expect: {false_error: build_call_expected, calls: [il, build]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
