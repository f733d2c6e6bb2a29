version: 1
title: A constant that is set twice is refused or takes one of its values
class: advisory
rules: [const-repeated-id]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs:
        - file: spec-const-a.spvasm
          constants: [{id: 7, u32: 0x5a5a0070}, {id: 7, u32: 0x5a5a0071}]
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS}
  - launch:
      module: app
      kernel: k_spec_a
      args: [{u32: [0], expect_any: [[0x5a5a0070], [0x5a5a0071]], marker: true}]
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0071]}]}
    requires: {simulator: true}
