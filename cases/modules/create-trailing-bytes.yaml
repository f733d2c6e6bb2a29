version: 1
title: Zero bytes after the last instruction are ignored or refused
class: advisory
rules: [create-trailing-bytes]
search: [../inputs/modules]
steps:
  - create: {name: one, inputs: [{file: kernel-a.spvasm, append: "00"}]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: SUCCESS}
  - launch: {module: one, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - create: {name: eight, inputs: [{file: kernel-a.spvasm, append: "0000000000000000"}]}
    expect: {result: [SUCCESS, error], kernels: [ka]}
    simulator: {result: SUCCESS}
  - launch: {module: eight, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
