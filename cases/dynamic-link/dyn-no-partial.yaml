version: 1
title: A failed link keeps none of the imports that it could resolve
class: spec
rules: [dyn-no-partial]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-two-fns.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - create: {name: bar, inputs: [{file: export-bar.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: MODULE_LINK_FAILURE}
    simulator: {log: "`bar`"}
  - dynamic_link: {modules: [app, bar]}
    expect: {result: MODULE_LINK_FAILURE}
    simulator: {log: "`foo`"}
  - kernel: {module: app, name: k_two}
    expect: {result: INVALID_MODULE_UNLINKED}
  - dynamic_link: {modules: [app, foo, bar]}
    expect: {result: SUCCESS}
  # 0x5a5a0010 + 0x5a5a0013
  - launch: {module: app, kernel: k_two, args: [{u32: [0], expect: [0xb4b40023]}]}
    requires: {execution: true}
