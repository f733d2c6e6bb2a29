version: 1
title: The libraries that a program imports from are linked online, before it and without its flags
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - program:
      name: app
      inputs:
        - file: import-two-fns.spvasm
          flags: -ze-opt-level=2
          replace: [{from: foo, to: __devicelib_test_cstring}, {from: bar, to: __devicelib_test_math}]
      device_libraries: ../inputs/device-libraries
    expect:
      calls: [il, il, compile, il, compile, compile, link]
      modules:
        names: [[libsycl-fallback-cmath, libsycl-fallback-cstring, import-two-fns.spvasm]]
        flags: [["", "", -ze-opt-level=2]]
      unresolved: []
  # The sum of what the two functions return.
  - launch: {program: app, kernel: k_two, args: [{u32: [0], expect: [0xb4b40104]}]}
