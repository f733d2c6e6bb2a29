version: 1
title: An import that no kernel reaches does not fail the build
class: advisory
rules: [create-import-unused]
search: [../inputs/modules]
steps:
  - create: {name: function, inputs: [import-fn-unused.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_unused]}
  - launch: {module: function, kernel: k_unused, args: [{u32: [0], expect: [0x5a5a0005]}]}
    requires: {simulator: true}
  - create: {name: variable, inputs: [import-var-unused.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_unused]}
  - launch: {module: variable, kernel: k_unused, args: [{u32: [0], expect: [0x5a5a0005]}]}
    requires: {simulator: true}
  - create: {name: dead-caller, inputs: [import-fn-dead-caller.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_dead]}
  - launch: {module: dead-caller, kernel: k_dead, args: [{u32: [0], expect: [0x5a5a0005]}]}
    requires: {simulator: true}
  - create: {name: library, inputs: [{file: import-fn-unused.spvasm, flags: -library-compilation}]}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_unused]}
  - create:
      name: dead-library
      inputs: [{file: import-fn-dead-caller.spvasm, flags: -library-compilation}]
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_dead]}
