version: 1
title: Constants given with a native binary are refused or ignored
class: advisory
rules: [native-constants]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [{file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}]
  - create:
      name: reloaded
      inputs: [{native_of: app, constants: [{id: 7, u32: 0x5a5a0071}]}]
      format: native
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS}
  - launch:
      module: reloaded
      kernel: k_spec_a
      args: [{u32: [0], expect: [0x5a5a0070], marker: true}]
