version: 1
title: A failed device assert is reported with its condition and place
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [assert.spvasm]}
  - launch: {program: app, kernel: check, args: [{i32: 1}]}
  - launch: {program: app, kernel: check, args: [{i32: -1}]}
    expect: {result: DEVICE_LOST, log: [assertion `x > 0` failed in kernel `check`, "k.cpp:9"]}
