version: 1
title: The outer descriptor's input is ignored
class: spec
rules: [prog-outer-input-ignored]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: module
      inputs: [import-fn.spvasm, export-fn.spvasm]
      outer: {input: kernel-a.spvasm}
    expect: {imports: false, kernels: [k_imp]}
  - create:
      name: junk
      inputs: [import-fn.spvasm, export-fn.spvasm]
      outer: {input: {bytes: deadbeef}}
    expect: {imports: false, kernels: [k_imp]}
  # By default the outer input is the address 1, as runtimes pass it.
  - create: {name: wild, inputs: [import-fn.spvasm, export-fn.spvasm]}
    expect: {imports: false, kernels: [k_imp]}
  - launch: {module: wild, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
