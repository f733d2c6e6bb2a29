version: 1
title: A name that is no entry point is INVALID_KERNEL_NAME
class: spec
rules: [kernel-unknown-name]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
  - kernel: {module: app, name: nope}
    expect: {result: INVALID_KERNEL_NAME}
  - kernel: {module: app, name: ""}
    expect: {result: INVALID_KERNEL_NAME}
  - kernel: {module: app, name: KA}
    expect: {result: INVALID_KERNEL_NAME}
  - create: {name: library, inputs: [{file: export-fn.spvasm, flags: -library-compilation}]}
  - kernel: {module: library, name: foo}
    expect: {result: INVALID_KERNEL_NAME}
