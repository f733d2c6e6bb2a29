version: 1
title: An archive without the definition leaves the import unresolved
class: spec
rules: [create-import-used, dyn-missing]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [bundler/llvm15_main.o, archive/host_only.a]}
    expect: {error: build, result: MODULE_LINK_FAILURE, members: [], modules: {inputs: [1]}}
    simulator: {unresolved: [a1]}
