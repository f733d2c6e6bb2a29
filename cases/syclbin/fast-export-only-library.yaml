version: 1
title: A native library that imports nothing loads as an object, and only a fast link can use it
class: spec
rules: [dyn-resolved, dyn-var]
search: [../inputs/modules]
steps:
  - syclbin:
      name: library
      state: object
      modules: [{native: [{from: export-fn.spvasm}]}, {native: [{from: export-var.spvasm}]}]
    expect: {calls: [], modules: {created: 0}}
  - syclbin: {name: user, state: object, modules: [{spirv: import-fn.spvasm}, {spirv: import-var.spvasm}]}
  - link: {name: ordinary, bundles: [user, library]}
    expect: {error: invalid, log: no image exports `foo`}
  - link: {name: app, bundles: [user, library], fast: true}
    expect: {modules: {formats: [native, native, spirv], inputs: [1, 1, 2], dynamic_links: [3]}}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
  - launch: {program: app, kernel: k_var, args: [{u32: [0], expect: [0x5a5a0050]}]}
