version: 1
title: Each image of a bundle is linked with its own dependencies
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - bundle:
      name: input
      inputs: [import-fn.spvasm, import-fn-second.spvasm, kernel-a.spvasm]
      shared_libraries: [export-fn.spvasm]
  - compile: {name: object, bundle: input}
  - link: {name: app, bundles: [object]}
    expect: {modules: {created: 3, inputs: [2, 2, 1]}, kernels: [k_imp, k_imp2, ka]}
  - launch: {program: app, kernel: k_imp2, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
