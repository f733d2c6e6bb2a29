version: 1
title: Seven inputs with a chain of calls become one module
class: spec
rules: [link-many]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs:
        - import-fn.spvasm
        - import-fn-second.spvasm
        - export-fn-needs-bar.spvasm
        - export-bar.spvasm
        - kernel-a.spvasm
        - kernels-three.spvasm
        - empty.spvasm
    expect:
      modules: {created: 1, inputs: [7]}
      kernels: [k_imp, k_imp2, ka, kz, km, kc]
      unresolved: []
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0013], marker: true}]}
  - launch: {program: app, kernel: k_imp2, args: [{u32: [0], expect: [0x5a5a0013], marker: true}]}
