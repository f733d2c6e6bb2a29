version: 1
title: One device gets the native image while the other links the SPIR-V
class: spec
rules: [dyn-resolved, link-resolved]
requires: {devices: 2, simulator: true}
device: ../inputs/profiles/two-architectures.yaml
search: [../inputs/modules]
steps:
  - syclbin:
      name: all
      state: object
      devices: [0, 1]
      modules:
        - {spirv: import-fn.spvasm}
        - {spirv: export-fn.spvasm, native: [{from: export-fn-other.spvasm, device: 1}]}
  - link: {name: app, bundles: [all], fast: true}
    expect: {modules: {devices: [0, 1, 1], inputs: [2, 1, 1], dynamic_links: [2]}}
  - launch: {program: app, kernel: k_imp, device: 0, args: [{u32: [0], expect: [0x5a5a0010]}]}
  - launch: {program: app, kernel: k_imp, device: 1, args: [{u32: [0], expect: [0x5a5a0011]}]}
