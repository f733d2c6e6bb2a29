version: 1
title: A module lists its own kernels and no others
class: spec
rules: [names-pseudo-kernel]
search: [../inputs/modules]
steps:
  - create: {name: importer, inputs: [import-fn.spvasm]}
    expect: {imports: true, kernels: [k_imp]}
  - create:
      name: functions
      inputs: [{file: export-fn-with-kernel.spvasm, flags: -library-compilation}]
    expect: {kernels: [k_exp]}
  - create:
      name: variables
      inputs: [{file: export-var-with-kernel.spvasm, flags: -ze-take-global-address}]
    expect: {kernels: [k_gv]}
