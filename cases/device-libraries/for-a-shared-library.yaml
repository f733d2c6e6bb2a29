version: 1
title: A shared library's imports bring in device libraries too
class: spec
rules: [link-many]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs: [import-fn.spvasm]
      shared_libraries:
        - {file: export-fn-needs-bar.spvasm, replace: [{from: bar, to: __devicelib_test_math}]}
      device_libraries: ../inputs/device-libraries
    expect:
      modules: {names: [[libsycl-fallback-cmath, import-fn.spvasm, export-fn-needs-bar.spvasm]]}
  - launch: {program: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0081], marker: true}]}
