version: 1
title: An exported variable is found without any build flag
class: spec
rules: [global-no-flag]
requires: {api: "1.17"}
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [export-var-with-kernel.spvasm]}
  - global_pointer: {module: app, name: gv}
    expect: {size: 4}
  - allocate: {name: new, u32: [7]}
  - copy: {from: new, to: gv, size: 4}
    requires: {execution: true}
  - launch: {module: app, kernel: k_gv, args: [{u32: [0], expect: [7]}]}
    requires: {execution: true}
