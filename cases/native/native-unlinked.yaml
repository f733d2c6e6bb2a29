version: 1
title: A module with imports has a native binary, before and after its link
class: spec
rules: [native-unlinked]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - create: {name: before, inputs: [{native_of: app}], format: native}
    expect: {imports: true}
  - kernel: {module: before, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: SUCCESS}
  - create: {name: after, inputs: [{native_of: app}], format: native}
    expect: {result: SUCCESS}
    simulator: {imports: true}
  - native_binary: {module: after}
    expect: {result: SUCCESS}
    simulator: {same_as: before}
  - dynamic_link: {modules: [before, after, foo]}
    expect: {result: SUCCESS}
  - kernel: {module: before, name: k_imp}
    expect: {result: SUCCESS}
  - kernel: {module: after, name: k_imp}
    expect: {result: SUCCESS}
  - launch: {module: before, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
  - launch: {module: after, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
