version: 1
title: Bytes that are no native binary are INVALID_NATIVE_BINARY
class: spec
rules: [native-invalid]
search: [../inputs/modules]
steps:
  - create:
      name: garbage
      inputs: [{bytes: deadbeefdeadbeefdeadbeefdeadbeefdeadbeefdeadbeef}]
      format: native
    expect: {result: INVALID_NATIVE_BINARY}
    simulator: {log_empty: false}
  - create: {name: spirv, inputs: [kernel-a.spvasm], format: native}
    expect: {result: INVALID_NATIVE_BINARY}
    simulator: {log_empty: false}
  - create: {name: app, inputs: [kernels-three.spvasm]}
  - create: {name: cut, inputs: [{native_of: app, truncate: 150}], format: native}
    expect: {result: INVALID_NATIVE_BINARY}
    simulator: {log_empty: false}
