version: 1
title: A private function does not satisfy an import
class: spec
rules: [link-internal-not-exported]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm, internal-a.spvasm]}
    expect: {imports: true}
    simulator: {log: ["`foo`", k_imp]}
  - kernel: {module: app, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
