version: 1
title: A driver without bfloat16 conversions gets the fallback library
class: spec
rules: [link-resolved]
requires: {simulator: true}
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs: [{file: import-fn.spvasm, replace: [{from: foo, to: __devicelib_test_bfloat16}]}]
      device_libraries: ../inputs/device-libraries
    expect: {modules: {names: [[libsycl-fallback-bfloat16, import-fn.spvasm]]}}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0084]}]}
