version: 1
title: A native binary of this release runs
class: spec
device: inputs/profile.yaml
environment: {ZESIM_CHECKS: "1"}
requires: {devices: 2}
search: [inputs]
steps:
  - create: {name: app, format: native, inputs: [native.bin]}
    expect: {kernels: [k_imp]}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
  - create: {name: user, inputs: [import-fn.spvasm]}
  - create:
      name: library
      inputs:
        - {file: export-fn.spvasm, flags: -library-compilation}
        - {file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}
  - dynamic_link: {modules: [user, library]}
  - allocate: {name: small, u8: [0]}
  - launch: {module: user, kernel: k_imp, args: [{buffer: small}]}
    expect: {result: DEVICE_LOST}
