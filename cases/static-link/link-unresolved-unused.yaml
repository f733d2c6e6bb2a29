version: 1
title: An import that no kernel reaches does not fail a link
class: advisory
rules: [link-unresolved-unused]
search: [../inputs/modules]
steps:
  - create: {name: function, inputs: [import-fn-unused.spvasm, kernel-a.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_unused, ka]}
  - launch: {module: function, kernel: k_unused, args: [{u32: [0], expect: [0x5a5a0005]}]}
    requires: {simulator: true}
  - create: {name: variable, inputs: [import-var-unused.spvasm, kernel-a.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_unused, ka]}
  - launch: {module: variable, kernel: k_unused, args: [{u32: [0], expect: [0x5a5a0005]}]}
    requires: {simulator: true}
  - create: {name: dead-caller, inputs: [import-fn-dead-caller.spvasm, kernel-a.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_dead, ka]}
  - launch: {module: dead-caller, kernel: k_dead, args: [{u32: [0], expect: [0x5a5a0005]}]}
    requires: {simulator: true}
