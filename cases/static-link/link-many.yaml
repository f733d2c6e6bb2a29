version: 1
title: Seven inputs link, through a chain of calls
class: spec
rules: [link-many]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs:
        - import-fn.spvasm
        - import-fn-second.spvasm
        - export-fn-needs-bar.spvasm
        - export-bar.spvasm
        - kernel-a.spvasm
        - kernels-three.spvasm
        - empty.spvasm
    expect: {imports: false, kernels: [k_imp, k_imp2, ka, kz, km, kc]}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0013], marker: true}]}
  - launch: {module: app, kernel: k_imp2, args: [{u32: [0], expect: [0x5a5a0013], marker: true}]}
  - launch: {module: app, kernel: km, args: [{u32: [0], expect: [0x5a5a0004], marker: true}]}
