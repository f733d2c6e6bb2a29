version: 1
title: An import that only an export reaches does not fail a link
class: advisory
rules: [link-unresolved-under-export]
search: [../inputs/modules]
steps:
  - create: {name: plain, inputs: [export-fn-needs-bar.spvasm, kernel-a.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: false, kernels: [ka]}
  - create:
      name: library
      inputs: [{file: export-fn-needs-bar.spvasm, flags: -library-compilation}, kernel-a.spvasm]
    expect: {result: SUCCESS}
    simulator: {imports: true, log: "`bar`"}
