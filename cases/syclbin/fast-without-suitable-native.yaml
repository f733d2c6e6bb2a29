version: 1
title: A fast link uses SPIR-V when the native image is for another architecture
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - syclbin:
      name: all
      state: object
      modules:
        - {spirv: import-fn.spvasm}
        - {spirv: export-fn.spvasm, native: [{from: export-fn-other.spvasm, arch: 1.2.3}]}
  - link: {name: app, bundles: [all], fast: true}
    expect: {calls: [link], modules: {formats: [spirv], inputs: [2], dynamic_links: []}}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
