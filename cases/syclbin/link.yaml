version: 1
title: SYCLBIN objects are linked together, and a bundle passed twice counts once
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - syclbin: {name: user, state: object, modules: [{spirv: import-fn.spvasm}, {spirv: kernel-a.spvasm}]}
    expect: {calls: [il, compile, il, compile], modules: {created: 0}}
  - syclbin: {name: library, state: object, modules: [{spirv: export-fn.spvasm}]}
  - link: {name: app, bundles: [user, library, user]}
    expect: {calls: [link], modules: {created: 1, inputs: [3]}, kernels: [k_imp, ka]}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
