version: 1
title: A variable is found by its host-access name
class: spec
rules: [global-host-name]
requires: {api: "1.17"}
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: host-access-var.spvasm, flags: -ze-take-global-address}]}
  - global_pointer: {module: app, name: host_gv}
    expect: {size: 4}
  - read: {buffer: host_gv, u32: [0x5a5a0056]}
    requires: {execution: true}
  - global_pointer: {module: app, name: gv}
    expect: {size: 4}
  - read: {buffer: gv, u32: [0x5a5a0056]}
    requires: {execution: true}
