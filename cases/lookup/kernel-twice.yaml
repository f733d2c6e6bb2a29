version: 1
title: Each zeKernelCreate gives a kernel of its own
class: spec
rules: [kernel-twice]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
  # A step fails if its handle is one that is in use.
  - kernel: {module: app, name: ka}
    expect: {result: SUCCESS}
  - kernel: {module: app, name: ka}
    expect: {result: SUCCESS}
  - destroy: {kernel: ka}
    expect: {result: SUCCESS}
