version: 1
title: An empty or null list of modules does not crash
class: advisory
rules: [dyn-empty-list]
search: [../inputs/modules]
steps:
  - dynamic_link: {modules: []}
    expect: {result: [SUCCESS, error]}
    simulator: {result: INVALID_SIZE}
  - create: {name: app, inputs: [import-fn.spvasm]}
  - dynamic_link: {modules: [app], omit: [phModules]}
    expect: {result: error}
    simulator: {result: INVALID_NULL_POINTER}
