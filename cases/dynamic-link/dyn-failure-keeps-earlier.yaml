version: 1
title: After a failed link, a module that needed nothing missing is linked or untouched
class: advisory
rules: [dyn-failure-keeps-earlier]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - create: {name: needy, inputs: [import-two-fns.spvasm]}
  - dynamic_link: {modules: [app, foo, needy]}
    expect: {result: MODULE_LINK_FAILURE}
  - kernel: {module: needy, name: k_two}
    expect: {result: INVALID_MODULE_UNLINKED}
  - kernel: {module: app, name: k_imp}
    expect: {result: [INVALID_MODULE_UNLINKED, SUCCESS]}
    simulator: {result: INVALID_MODULE_UNLINKED}
