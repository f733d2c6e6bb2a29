version: 1
title: The persistent cache reloads a native binary only for the same constants
class: spec
rules: [native-round-trip]
modes: [build]
search: [../inputs/modules]
steps:
  - program:
      name: first
      inputs: [&seventy {file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}]
      cache: true
    expect: {calls: [il, build], modules: {formats: [spirv]}}
  - program: {name: miss, inputs: [spec-const-a.spvasm], cache: true}
    expect: {calls: [il, build], modules: {formats: [spirv]}}
  - program: {name: hit, inputs: [*seventy], cache: true}
    expect: {calls: [bin, build], modules: {formats: [native]}}
  - launch: {program: miss, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0060], marker: true}]}
  - launch: {program: hit, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
