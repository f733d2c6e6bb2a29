version: 1
title: An internal function neither satisfies an import nor clashes with an export
class: spec
rules: [link-internal-beside-export]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [internal-a.spvasm, import-fn.spvasm, export-fn.spvasm]}
    expect: {modules: {inputs: [3]}, kernels: [k_int_a, k_imp]}
  - launch: {program: app, kernel: k_int_a, args: [{u32: [0], expect: [0x5a5a0040], marker: true}]}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
