version: 1
title: A launch that needs more local memory than the device has is refused
class: advisory
requires: {simulator: true}
device: minimal
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [local-memory.spvasm]}
  - launch: {program: app, kernel: sum, args: [{u32: [5]}, {u32: [0], expect: [5]}, {local: 16384}]}
  - launch: {program: app, kernel: sum, args: [{u32: [5]}, {u32: [0]}, {local: 16388}]}
    expect: {result: OUT_OF_DEVICE_MEMORY, log: [bytes of local memory, "`local_memory` is 16384"]}
