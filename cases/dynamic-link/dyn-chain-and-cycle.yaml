version: 1
title: Chains and cycles of modules link
class: spec
rules: [dyn-chain-and-cycle]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn-needs-bar.spvasm, flags: -library-compilation}]}
  - create: {name: bar, inputs: [{file: export-bar.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo, bar]}
    expect: {result: SUCCESS}
  - kernel: {module: app, name: k_imp}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0013]}]}
    requires: {execution: true}
  - create: {name: a, inputs: [{file: cycle-a.spvasm, flags: -library-compilation}]}
  - create: {name: b, inputs: [{file: cycle-b.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [a, b]}
    expect: {result: SUCCESS}
  - kernel: {module: a, name: k_cyc_a}
    expect: {result: SUCCESS}
  - kernel: {module: b, name: k_cyc_b}
    expect: {result: SUCCESS}
  - launch: {module: a, kernel: k_cyc_a, args: [{u32: [0], expect: [0x5a5a0015]}]}
    requires: {execution: true}
  - launch: {module: b, kernel: k_cyc_b, args: [{u32: [0], expect: [0x5a5a0014]}]}
    requires: {execution: true}
