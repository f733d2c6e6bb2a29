version: 1
title: A missing export fails the link, which can be tried again
class: spec
rules: [dyn-missing]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - dynamic_link: {modules: [app]}
    expect: {result: MODULE_LINK_FAILURE}
    simulator: {log: "`foo`"}
  - create: {name: private, inputs: [{file: internal-a.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, private]}
    expect: {result: MODULE_LINK_FAILURE}
    simulator: {log: "`foo`"}
  - kernel: {module: app, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: SUCCESS}
  - kernel: {module: app, name: k_imp}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
