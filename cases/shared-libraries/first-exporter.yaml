version: 1
title: Of two libraries that export a symbol, only the first is linked
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs: [import-fn.spvasm]
      shared_libraries: [export-fn-other.spvasm, export-fn.spvasm]
    expect: {modules: {created: 1, inputs: [2]}}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0011], marker: true}]}
