version: 1
title: An exported function links without any build flag
class: spec
rules: [dyn-needs-flag]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [export-fn.spvasm]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: SUCCESS}
  - kernel: {module: app, name: k_imp}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
