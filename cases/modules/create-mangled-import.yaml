version: 1
title: A mangled name that is no built-in is an ordinary import
class: spec
rules: [create-mangled-import]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [builtin-fn-mangled-user.spvasm]}
    expect: {imports: true}
    simulator: {log: my_func}
  - kernel: {module: app, name: k_fn}
    expect: {result: INVALID_MODULE_UNLINKED}
