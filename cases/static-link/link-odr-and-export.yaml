version: 1
title: An export beats a link-once definition of its name, or the link fails
class: advisory
rules: [link-odr-and-export]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm, odr-fn.spvasm, export-fn.spvasm]}
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010], marker: true}]}
  - create: {name: reversed, inputs: [import-fn.spvasm, export-fn.spvasm, odr-fn.spvasm]}
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS}
  - launch:
      module: reversed
      kernel: k_imp
      args: [{u32: [0], expect: [0x5a5a0010], marker: true}]
