version: 1
title: A module's properties can be read after a link
class: advisory
rules: [dyn-imports-flag-after]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
    expect: {imports: true}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: SUCCESS}
  # The specification does not say whether the flag stays.
  - properties: {module: app}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [k_imp]}
