version: 1
title: A function that is cut short or uses an undefined id is an error, not an exit
class: advisory
rules: [create-broken-body]
search: [../inputs/modules]
steps:
  - create: {name: less-12, inputs: [{file: kernel-a.spvasm, truncate: -12}]}
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
  - create: {name: less-16, inputs: [{file: kernel-a.spvasm, truncate: -16}]}
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
  - create:
      name: undefined
      inputs: [{file: kernel-a.spvasm, replace: [{from: "%ka_out %mark", to: "%ka_out %nowhere"}]}]
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
