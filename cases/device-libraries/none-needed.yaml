version: 1
title: A program that imports nothing gets no library
class: spec
rules: [create-single, prog-count-1]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [kernel-a.spvasm], device_libraries: ../inputs/device-libraries}
    expect: {modules: {created: 1, inputs: [1]}}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
