version: 1
title: Unknown kernel flags are refused or ignored
class: advisory
rules: [kernel-bad-flags]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
  - kernel: {module: app, name: ka, flags: 8}
    expect: {result: [INVALID_ENUMERATION, SUCCESS]}
    simulator: {result: INVALID_ENUMERATION}
