version: 1
title: A cached binary builds, and forcing its link is a known false error
class: spec
rules: [native-round-trip]
search: [../inputs/modules]
steps:
  - program: {name: miss, inputs: [kernel-a.spvasm], cache: true}
    expect: {modules: {created: 1, formats: [spirv]}}
  - program: {name: hit, inputs: [kernel-a.spvasm], cache: true}
    expect: {false_error: cached_binary, modules: {created: 1, formats: [native]}}
  - launch: {program: hit, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
