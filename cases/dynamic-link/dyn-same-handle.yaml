version: 1
title: A module that is listed twice is not its own rival
class: advisory
rules: [dyn-same-handle]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo, app, foo]}
    expect: {result: SUCCESS}
  - kernel: {module: app, name: k_imp}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
