# An entry point is not an export, though some drivers bind it all the same.
version: 1
title: An import that matches only an entry point does not fail the build
class: advisory
rules: [link-import-entry-point]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-kernel.spvasm, kernel-a.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: true, log: "`ka`"}
  - kernel: {module: app, name: k_call}
    expect: {result: [INVALID_MODULE_UNLINKED, SUCCESS]}
    simulator: {result: INVALID_MODULE_UNLINKED}
