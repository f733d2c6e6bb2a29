version: 1
title: An exported variable links without any build flag
class: spec
rules: [dyn-var-needs-flag]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-var.spvasm]}
  - create: {name: gv, inputs: [export-var.spvasm]}
  - dynamic_link: {modules: [app, gv]}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_var, args: [{u32: [0], expect: [0x5a5a0050]}]}
    requires: {execution: true}
  - create: {name: other, inputs: [import-var.spvasm]}
  - create: {name: library, inputs: [{file: export-var.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [other, library]}
    expect: {result: SUCCESS}
  - launch: {module: other, kernel: k_var, args: [{u32: [0], expect: [0x5a5a0050]}]}
    requires: {execution: true}
