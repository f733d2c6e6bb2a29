version: 1
title: The outer descriptor's flags are ignored
class: spec
rules: [prog-outer-flags-ignored]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [import-fn.spvasm, export-fn.spvasm]
      outer: {flags: -library-compilation}
    expect: {imports: false, kernels: [k_imp]}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
  # Were the flag applied, the export's own import would count.
  - create:
      name: library
      inputs: [export-fn-needs-bar.spvasm, kernel-a.spvasm]
      outer: {flags: -library-compilation}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [ka]}
