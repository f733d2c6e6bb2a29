version: 1
title: A module is linked once, and an exporter can serve many links
class: spec
rules: [dyn-once]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: SUCCESS}
  - dynamic_link: {modules: [app]}
    expect: {result: SUCCESS}
  - create: {name: other, inputs: [{file: export-fn-other.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, other]}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
  - create: {name: second, inputs: [import-fn-second.spvasm]}
  - dynamic_link: {modules: [second, foo]}
    expect: {result: SUCCESS}
  - kernel: {module: second, name: k_imp2}
    expect: {result: SUCCESS}
  - launch: {module: second, kernel: k_imp2, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
