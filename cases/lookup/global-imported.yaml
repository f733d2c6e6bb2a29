version: 1
title: An imported variable is found once its module is linked
class: spec
rules: [global-imported]
requires: {api: "1.17"}
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: import-var.spvasm, flags: -ze-take-global-address}]}
  - create: {name: data, inputs: [{file: export-var.spvasm, flags: -ze-take-global-address}]}
  - global_pointer: {module: app, name: gv}
    requires: {simulator: true}
    expect: {result: INVALID_MODULE_UNLINKED}
  - dynamic_link: {modules: [app, data]}
    expect: {result: SUCCESS}
  - global_pointer: {module: app, name: gv}
    expect: {size: 4}
  - read: {buffer: gv, u32: [0x5a5a0050]}
    requires: {execution: true}
