version: 1
title: An import that a kernel reaches through a library leaves the program unlinked
class: spec
rules: [link-unresolved-used]
search: [../inputs/link-reports/unresolved-import]
steps:
  - create: {name: forward, inputs: [a.spvasm, b.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`second_stage`", first_stage, run]}
  - kernel: {module: forward, name: run}
    expect: {result: INVALID_MODULE_UNLINKED}
  - create: {name: reversed, inputs: [b.spvasm, a.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`second_stage`", first_stage, run]}
  - kernel: {module: reversed, name: run}
    expect: {result: INVALID_MODULE_UNLINKED}
