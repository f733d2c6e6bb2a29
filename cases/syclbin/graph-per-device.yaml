version: 1
title: A device silently loses the images that it cannot use, and their importers
class: spec
rules: [link-resolved]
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
        - {spirv: export-fn.spvasm, fp64: true}
        - {spirv: kernel-a.spvasm}
  - link: {name: app, bundles: [all]}
    expect:
      calls: [link, link]
      modules: {devices: [0, 0, 1], names: [["all[0]", "all[1]"], ["all[2]"], ["all[2]"]]}
  - launch: {program: app, kernel: k_imp, device: 0, args: [{u32: [0], expect: [0x5a5a0010]}]}
  - launch: {program: app, kernel: ka, device: 1, args: [{u32: [0], expect: [0x5a5a0001]}]}
  - launch: {program: app, kernel: k_imp, device: 1, args: [{u32: [0]}]}
    expect: {result: INVALID_KERNEL_NAME}
