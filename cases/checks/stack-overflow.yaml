version: 1
title: Endless recursion ends in an error, not a crash
class: advisory
requires: {simulator: true}
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn.spvasm, export-fn-needs-bar.spvasm, export-bar-needs-foo.spvasm]}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0]}]}
    expect: {result: DEVICE_LOST, log: stack overflow in kernel `k_imp`}
