version: 1
title: Each input keeps its own build flags
class: spec
rules: [flags-standard]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs:
        - {file: import-fn.spvasm, flags: -ze-opt-disable}
        - kernel-a.spvasm
        - {file: export-fn.spvasm, flags: " -ze-opt-level=2"}
    expect:
      modules: {flags: [[-ze-opt-disable, "", " -ze-opt-level=2"]]}
      kernels: [k_imp, ka]
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
