version: 1
title: A library is compiled once, and linked into each program that needs it
class: spec
rules: [link-resolved]
search: [../inputs/modules]
steps:
  - program:
      name: first
      inputs: &math [{file: import-fn.spvasm, replace: [{from: foo, to: __devicelib_test_math}]}]
      device_libraries: ../inputs/device-libraries
    expect: {calls: [il, il, compile, compile, link]}
  - program: {name: second, inputs: *math, device_libraries: ../inputs/device-libraries}
    expect: {calls: [il, compile, link], modules: {created: 1, inputs: [2]}}
  - launch: {program: first, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0081], marker: true}]}
  - launch: {program: second, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0081], marker: true}]}
