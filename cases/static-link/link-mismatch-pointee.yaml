# A compiler with opaque pointers has to guess the pointee of an import.
version: 1
title: Pointer parameters that differ only in pointee link
class: advisory
rules: [link-mismatch-pointee]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn-ptr-u32.spvasm, export-fn-ptr-f32.spvasm]}
    expect: {imports: false, kernels: [k_ptr]}
  - launch: {module: app, kernel: k_ptr, args: [{u32: [0], expect: [0x5a5a0031], marker: true}]}
