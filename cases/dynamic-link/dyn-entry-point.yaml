version: 1
title: An entry point is not an export
class: spec
rules: [dyn-entry-point]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-kernel.spvasm]}
  - create: {name: ka, inputs: [{file: kernel-a.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, ka]}
    expect: {result: MODULE_LINK_FAILURE}
    simulator: {log: "`ka`"}
