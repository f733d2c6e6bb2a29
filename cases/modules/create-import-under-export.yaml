version: 1
title: An import that only an export reaches does not fail the build
class: advisory
rules: [create-import-under-export]
search: [../inputs/modules]
steps:
  - create: {name: plain, inputs: [export-fn-needs-bar.spvasm]}
    expect: {result: SUCCESS}
    simulator: {imports: false}
  - create:
      name: library
      inputs: [{file: export-fn-needs-bar.spvasm, flags: -library-compilation}]
    expect: {result: SUCCESS}
    simulator: {imports: true, log: "`bar`"}
