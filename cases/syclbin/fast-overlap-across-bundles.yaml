version: 1
title: A native image does not replace the SPIR-V of another bundle
class: spec
search: [../inputs/modules]
steps:
  - syclbin: {name: jit, state: object, modules: [{spirv: export-fn.spvasm}]}
  - syclbin: {name: aot, state: object, modules: [{native: [{from: export-fn-other.spvasm}]}]}
  - link: {name: app, bundles: [jit, aot], fast: true}
    expect: {error: invalid, log: export `foo` is in both `jit` and `aot`, modules: {created: 0}}
