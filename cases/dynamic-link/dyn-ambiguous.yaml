# The specification forbids this use, but names no result for it.
version: 1
title: An import that two modules export fails the link
class: advisory
rules: [dyn-ambiguous]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - create: {name: other, inputs: [{file: export-fn-other.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo, other]}
    expect: {result: error}
    simulator: {result: MODULE_LINK_FAILURE, log: ["`foo`", "module 1", "module 2"]}
  - kernel: {module: app, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
