version: 1
title: An AOT image builds, and forcing its link is a known false error
class: spec
rules: [native-round-trip]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [kernel-a.spvasm], aot: true}
    expect:
      false_error: aot_image
      calls: [bin, build]
      modules: {created: 1, formats: [native]}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
