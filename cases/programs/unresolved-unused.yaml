version: 1
title: An import that no kernel reaches does not fail a program
class: advisory
rules: [link-unresolved-unused]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [import-fn-dead-caller.spvasm, import-var-unused.spvasm, kernel-b.spvasm]}
    expect: {unresolved: [], modules: {created: 1, dynamic_links: []}}
  - launch: {program: app, kernel: kb, args: [{u32: [0], expect: [0x5a5a0003], marker: true}]}
