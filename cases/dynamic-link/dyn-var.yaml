# Intel's driver keeps variables only with -ze-take-global-address; others must ignore the flag.
version: 1
title: An imported variable links dynamically
class: spec
rules: [dyn-var]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-var.spvasm]}
  - create: {name: gv, inputs: [{file: export-var.spvasm, flags: -ze-take-global-address}]}
  - dynamic_link: {modules: [app, gv]}
    expect: {result: SUCCESS}
  - kernel: {module: app, name: k_var}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_var, args: [{u32: [0], expect: [0x5a5a0050]}]}
    requires: {execution: true}
