version: 1
title: An object that is also inside ld -r output is a duplicate
class: advisory
rules: [link-duplicate-fn]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [partial/llvm15.o, bundler/llvm15_a2.o]}
    expect: {result: MODULE_BUILD_FAILURE, modules: {inputs: [4]}}
    simulator: {log: a2}
