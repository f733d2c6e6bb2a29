version: 1
title: A program of one input behaves as a plain module
class: spec
rules: [prog-count-1]
modes: [link]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
    expect: {imports: false, kernels: [ka]}
  - launch: {module: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - create: {name: importer, inputs: [import-fn.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`foo`", k_imp]}
  - kernel: {module: importer, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
  - create:
      name: set
      inputs: [{file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}]
  - launch: {module: set, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
