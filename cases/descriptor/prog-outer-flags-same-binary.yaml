version: 1
title: The outer descriptor's flags do not change the native binary
class: advisory
rules: [prog-outer-flags-ignored]
modes: [link]
search: [../inputs/modules]
steps:
  - create: {name: plain, inputs: [import-fn.spvasm, export-fn.spvasm]}
  - create:
      name: flagged
      inputs: [import-fn.spvasm, export-fn.spvasm]
      outer: {flags: -library-compilation -ze-opt-disable}
  - native_binary: {module: flagged}
    expect: {same_as: plain}
