version: 1
title: A destroyed kernel or module is an error, not a crash
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - create: {name: app, inputs: [access.spvasm]}
  - kernel: {module: app, name: store}
  - destroy: {kernel: store}
  - launch: {kernel: store, args: [{u32: [0]}]}
    expect: {result: INVALID_NULL_HANDLE, log: ["stale handle: the kernel", was destroyed]}
  - destroy: {module: app}
  - kernel: {module: app, name: load}
    expect: {result: INVALID_NULL_HANDLE, log: ["stale handle: the module", was destroyed]}
  - destroy: {module: app}
    expect: {result: INVALID_NULL_HANDLE, log: "stale handle: the module"}
