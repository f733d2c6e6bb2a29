version: 1
title: An execution mode that is not honoured is refused by name when the module is created
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - create:
      name: app
      inputs: [{file: modes.spvasm, replace: [{from: RoundingModeRTZ 32, to: FloatingPointModeALTINTEL 32}]}]
    expect: {result: MODULE_BUILD_FAILURE, log: [add_in_rtz_mode, FloatingPointModeALTINTEL]}
