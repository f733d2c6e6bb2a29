version: 1
title: Destroying an object before its dependants succeeds or is refused
class: advisory
rules: [destroy-out-of-order]
search: [../inputs/modules]
steps:
  - create: {name: single, inputs: [kernel-a.spvasm]}
  - kernel: {module: single, name: ka}
    expect: {result: SUCCESS}
  - destroy: {module: single}
    expect: {result: [SUCCESS, HANDLE_OBJECT_IN_USE]}
    simulator: {result: SUCCESS}
  - destroy: {kernel: ka}
    expect: {result: SUCCESS}
  - create: {name: app, inputs: [import-fn.spvasm]}
  - create: {name: foo, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - dynamic_link: {modules: [app, foo]}
    expect: {result: SUCCESS}
  - destroy: {module: foo}
    expect: {result: [SUCCESS, HANDLE_OBJECT_IN_USE]}
    simulator: {result: SUCCESS}
  - launch: {module: app, kernel: k_imp, args: [{u32: [0], expect: [0x5a5a0010]}]}
    requires: {simulator: true}
  # SYCL runtimes do this at exit.
  - destroy: {context: true}
    expect: {result: [SUCCESS, HANDLE_OBJECT_IN_USE]}
    simulator: {result: SUCCESS}
  - destroy: {module: app}
    expect: {result: SUCCESS}
