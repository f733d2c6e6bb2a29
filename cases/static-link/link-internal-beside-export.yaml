version: 1
title: A private function and an export of its name stay apart
class: spec
rules: [link-internal-beside-export]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [internal-a.spvasm, import-fn.spvasm, export-fn.spvasm]}
    expect: {imports: false, kernels: [k_int_a, k_imp]}
  - launch: {module: app, kernel: k_int_a, args: [{u32: [0], expect: [0x5a5a0040], marker: true}]}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
