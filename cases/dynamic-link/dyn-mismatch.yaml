version: 1
title: An export of another signature or kind fails a dynamic link
class: advisory
rules: [dyn-mismatch]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: wider, inputs: [{file: export-fn-two-args.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, wider]}
    expect: {result: error}
    simulator: {result: MODULE_LINK_FAILURE, log: ["`foo`", "module 0", "module 1"]}
  - create:
      name: variable
      inputs: [{file: export-var-named-foo.spvasm, flags: -ze-take-global-address}]
  - dynamic_link: {modules: [app, variable]}
    expect: {result: error}
    simulator: {result: MODULE_LINK_FAILURE, log: ["`foo`", "module 0", "module 1"]}
