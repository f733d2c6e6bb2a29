version: 1
title: A difference in pointee type alone is bridged
class: advisory
rules: [link-mismatch-pointee]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn-ptr-u32.spvasm, export-fn-ptr-f32.spvasm]}
    expect: {kernels: [k_ptr], unresolved: []}
  - launch: {program: app, kernel: k_ptr, args: [{u32: [0], expect: [0x5a5a0031], marker: true}]}
