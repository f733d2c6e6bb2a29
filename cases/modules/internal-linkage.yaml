version: 1
title: A helper with the translator's unregistered linkage type is private to its module
class: advisory
requires: {simulator: true}
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs:
        - import-fn.spvasm
        - {file: export-fn-other.spvasm, replace: [{from: '" Export', to: '" !0x7ffffffe'}]}
        - export-fn.spvasm
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
