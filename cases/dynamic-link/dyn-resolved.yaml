# Intel's driver keeps exports only with -library-compilation; others must ignore the flag.
version: 1
title: A dynamic link makes the kernels of an importing module usable
class: spec
rules: [dyn-resolved]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - kernel: {module: app, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: SUCCESS}
    simulator: {log_empty: true}
  - kernel: {module: app, name: k_imp}
    expect: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {execution: true}
  - create: {name: quiet, inputs: [import-fn.spvasm]}
  - dynamic_link: {modules: [foo, quiet], omit: [phLinkLog]}
    expect: {result: SUCCESS}
  - kernel: {module: quiet, name: k_imp}
    expect: {result: SUCCESS}
