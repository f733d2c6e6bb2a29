version: 1
title: An embedded image is linked apart from the SYCLBIN images
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - bundle: {name: input, inputs: [kernel-a.spvasm]}
  - compile: {name: embedded, bundle: input}
  - syclbin: {name: file, state: object, modules: [{spirv: import-fn.spvasm}, {spirv: export-fn.spvasm}]}
  - link: {name: app, bundles: [file, embedded]}
    expect: {modules: {created: 2, inputs: [1, 2]}, kernels: [k_imp, ka]}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
