version: 1
title: A native binary is the same after a rebuild and after a reload
class: advisory
rules: [native-round-trip]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernels-three.spvasm]}
  - create: {name: rebuilt, inputs: [kernels-three.spvasm]}
  - native_binary: {module: rebuilt}
    expect: {same_as: app, markers: [0x5a5a0004]}
  - create: {name: reloaded, inputs: [{native_of: app}], format: native}
  - native_binary: {module: reloaded}
    expect: {same_as: app}
