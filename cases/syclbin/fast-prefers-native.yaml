version: 1
title: A fast link takes the native image, and an ordinary link the SPIR-V
class: spec
rules: [dyn-resolved, native-round-trip]
search: [../inputs/modules]
steps:
  - syclbin: {name: user, state: object, modules: [{spirv: import-fn.spvasm}]}
  # The two images differ on purpose, to show which is used.
  - syclbin:
      name: library
      state: object
      modules: [{spirv: export-fn.spvasm, native: [{from: export-fn-other.spvasm}]}]
  - link: {name: fast, bundles: [user, library], fast: true}
    expect:
      calls: [bin, build, link, dynamic_link]
      modules: {formats: [native, spirv], inputs: [1, 1], dynamic_links: [2]}
  - link: {name: ordinary, bundles: [user, library]}
    expect: {calls: [link], modules: {formats: [spirv], inputs: [2], dynamic_links: []}}
  - launch: {program: fast, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0011]}]}
  - launch: {program: ordinary, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
