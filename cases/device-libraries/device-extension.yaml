version: 1
title: A library is left out when the device has its extension
class: spec
rules: [link-unresolved-used]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs:
        - file: import-two-fns.spvasm
          replace: [{from: foo, to: __devicelib_test_cstring}, {from: bar, to: __devicelib_test_math}]
      device_libraries: ../inputs/device-libraries
      device_extensions: [cl_intel_devicelib_math]
    # No driver really has this function.
    expect: {error: build, modules: {names: [[libsycl-fallback-cstring, import-two-fns.spvasm]]}}
    simulator: {unresolved: [__devicelib_test_math]}
