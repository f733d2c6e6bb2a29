version: 1
title: The older strategy makes a module of each library
class: spec
rules: [dyn-resolved]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs: [{file: import-fn.spvasm, replace: [{from: foo, to: __devicelib_test_cstring}]}]
      device_libraries: ../inputs/device-libraries
      strategy: dynamic
    expect: {modules: {names: [[libsycl-fallback-cstring], [import-fn.spvasm]], dynamic_links: [2]}}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0083]}]}
