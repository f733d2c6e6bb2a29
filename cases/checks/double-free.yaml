version: 1
title: A second free, and a free of an inner address, are refused
class: advisory
requires: {simulator: true}
steps:
  - allocate: {name: data, u32: [1, 2, 3, 4]}
  - free: {buffer: data, offset: 4}
    expect: {result: INVALID_ARGUMENT, log: [invalid free, is not the start of a device allocation of 16 bytes]}
  - free: {buffer: data}
  - free: {buffer: data}
    expect: {result: INVALID_ARGUMENT, log: double free of a device allocation of 16 bytes}
