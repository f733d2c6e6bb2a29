version: 1
title: Missing and repeated symbols are refused before any module is made
class: spec
search: [../inputs/modules]
steps:
  - syclbin: {name: user, state: object, modules: [{spirv: import-fn.spvasm}]}
  - syclbin: {name: copy, state: object, modules: [{spirv: import-fn.spvasm}]}
  - syclbin: {name: one, state: object, modules: [{spirv: export-fn.spvasm}]}
  - syclbin: {name: other, state: object, modules: [{spirv: export-fn-other.spvasm}]}
  - link: {name: missing, bundles: [user]}
    expect: {error: invalid, log: no image exports `foo`, modules: {created: 0}}
  - link: {name: exports, bundles: [user, one, other]}
    expect: {error: invalid, log: export `foo` is in both `one` and `other`, modules: {created: 0}}
  - link: {name: kernels, bundles: [user, copy, one], fast: true}
    expect: {error: invalid, log: kernel `k_imp` is in both `user` and `copy`, modules: {created: 0}}
