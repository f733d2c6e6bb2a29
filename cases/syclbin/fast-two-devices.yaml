version: 1
title: Two devices get different native images of one library
class: spec
rules: [dyn-resolved]
requires: {devices: 2, simulator: true}
device: ../inputs/profiles/two-architectures.yaml
search: [../inputs/modules]
steps:
  - syclbin: {name: user, state: object, devices: [0, 1], modules: [{spirv: import-fn.spvasm}]}
  - syclbin:
      name: library
      state: object
      devices: [0, 1]
      modules:
        - native: [{from: export-fn-other.spvasm, device: 1}, {from: export-fn.spvasm, device: 0}]
  - link: {name: app, bundles: [user, library], fast: true}
    expect: {modules: {devices: [0, 0, 1, 1], formats: [native, spirv, native, spirv], dynamic_links: [2, 2]}}
  - launch: {program: app, kernel: k_imp, device: 0, args: [{u32: [0], expect: [0x5a5a0010]}]}
  - launch: {program: app, kernel: k_imp, device: 1, args: [{u32: [0], expect: [0x5a5a0011]}]}
