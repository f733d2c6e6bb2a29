version: 1
title: SPIR-V that shares a kernel or an export with a native image of its bundle is skipped
class: spec
rules: [dyn-resolved, native-round-trip]
search: [../inputs/modules]
steps:
  - syclbin:
      name: mixed
      state: object
      modules:
        - {spirv: kernel-a.spvasm}
        - {spirv: export-fn.spvasm}
        - {spirv: import-fn.spvasm}
        - {native: [{from: kernel-a-other.spvasm}]}
        - {native: [{from: export-fn-other.spvasm}]}
  - link: {name: app, bundles: [mixed], fast: true}
    expect: {modules: {names: [["mixed[3]"], ["mixed[4]"], ["mixed[2]"]]}, kernels: [k_imp, ka]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0002], marker: true}]}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0011]}]}
