version: 1
title: An exported variable is found by its linkage name
class: spec
rules: [global-export]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [{file: export-var-with-kernel.spvasm, flags: -ze-take-global-address}]
  - global_pointer: {module: app, name: gv}
    expect: {size: 4}
  - read: {buffer: gv, u32: [0x5a5a0052]}
    requires: {execution: true}
  - global_pointer: {module: app, name: gv, omit: [pSize, pptr]}
    expect: {result: SUCCESS}
  - create:
      name: linked
      inputs: [{file: import-var.spvasm, flags: -ze-take-global-address}, export-var.spvasm]
  - global_pointer: {module: linked, name: gv}
    expect: {size: 4}
  - read: {buffer: gv, u32: [0x5a5a0050]}
    requires: {execution: true}
  - create: {name: reloaded, inputs: [{native_of: app}], format: native}
  - global_pointer: {module: reloaded, name: gv}
    expect: {size: 4}
  - read: {buffer: gv, u32: [0x5a5a0052]}
    requires: {execution: true}
