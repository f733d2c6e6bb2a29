version: 1
title: What a static link left unresolved can be linked dynamically
class: spec
rules: [dyn-after-static]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm, kernel-a.spvasm]}
    expect: {imports: true}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: SUCCESS}
  - kernel: {module: app, name: k_imp}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
  - launch: {module: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
