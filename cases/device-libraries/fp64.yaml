version: 1
title: The double-precision library goes only to a device with double precision
class: spec
rules: [link-resolved]
requires: {devices: 2, simulator: true}
device: ../inputs/profiles/two-architectures.yaml
search: [../inputs/modules]
steps:
  - program:
      name: with
      inputs: &double [{file: import-fn.spvasm, replace: [{from: foo, to: __devicelib_test_math_fp64}]}]
      device_libraries: ../inputs/device-libraries
    expect: {modules: {names: [[libsycl-fallback-cmath-fp64, import-fn.spvasm]]}}
  - launch: {program: with, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0082]}]}
  - program: {name: without, inputs: *double, device_libraries: ../inputs/device-libraries, device: 1}
    expect: {unresolved: [__devicelib_test_math_fp64], modules: {inputs: [1], devices: [1]}}
