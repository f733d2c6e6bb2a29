version: 1
title: A program may be made of native binaries
class: spec
rules: [prog-native]
modes: [link]
requires: {api: "1.16"}
search: [../inputs/modules]
steps:
  - create: {name: a, inputs: [kernel-a.spvasm]}
  - create: {name: b, inputs: [kernel-b.spvasm]}
  - create: {name: both, inputs: [{native_of: a}, {native_of: b}], format: native}
    expect: {imports: false, kernels: [ka, kb]}
  - launch: {module: both, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  - launch: {module: both, kernel: kb, args: [{u32: [0], expect: [0x5a5a0003], marker: true}]}
  - create: {name: importer, inputs: [import-fn.spvasm]}
  - create: {name: exporter, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - create: {name: linked, inputs: [{native_of: importer}, {native_of: exporter}], format: native}
  - launch: {module: linked, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
