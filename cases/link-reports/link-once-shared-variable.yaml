# If both copies stayed, the kernel would write 0.
version: 1
title: Two copies of a link-once variable become one
class: spec
rules: [link-odr-merged]
requires: {extensions: [ZE_extension_linkonce_odr]}
search: [../inputs/link-reports/link-once-shared-variable]
steps:
  - create: {name: forward, inputs: [a.spvasm, b.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch: {module: forward, kernel: run, args: [{u32: [0], expect: [9]}]}
    requires: {execution: true}
  - create: {name: reversed, inputs: [b.spvasm, a.spvasm]}
    expect: {imports: false, kernels: [run]}
  - launch: {module: reversed, kernel: run, args: [{u32: [0], expect: [9]}]}
    requires: {execution: true}
