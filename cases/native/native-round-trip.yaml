version: 1
title: A module's native binary makes the same module again
class: spec
rules: [native-round-trip]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernels-three.spvasm]}
  - create: {name: reloaded, inputs: [{native_of: app}], format: native}
    expect: {imports: false, kernels: [kz, km, kc]}
  - launch: {module: reloaded, kernel: km, args: [{u32: [0], expect: [0x5a5a0004], marker: true}]}
  - create: {name: linked, inputs: [import-fn.spvasm, export-fn.spvasm]}
  - create: {name: relinked, inputs: [{native_of: linked}], format: native}
    expect: {imports: false, kernels: [k_imp]}
  - launch:
      module: relinked
      kernel: k_imp
      args: [{u32: [0], expect: [0x5a5a0010], marker: true}]
