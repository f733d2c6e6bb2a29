version: 1
title: The log names a symbol that only a library needs
class: advisory
rules: [link-unresolved-used]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn.spvasm, export-fn-needs-bar.spvasm]}
    expect: {unresolved: [bar]}
    simulator: {log: k_imp}
