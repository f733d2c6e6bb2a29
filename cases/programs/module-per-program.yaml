version: 1
title: Programs that share an input get a module each, bound to their own definitions
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - program: {name: first, inputs: [import-fn.spvasm, export-fn.spvasm]}
    expect: {modules: {created: 1, inputs: [2]}}
  - program: {name: second, inputs: [import-fn.spvasm, export-fn-other.spvasm]}
    expect: {modules: {created: 1, inputs: [2]}}
  - launch: {program: first, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
  - launch: {program: second, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0011], marker: true}]}
