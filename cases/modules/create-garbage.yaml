version: 1
title: Bytes that are not SPIR-V are an error, not an exit
class: advisory
rules: [create-garbage]
search: [../inputs/modules]
steps:
  # "this is not SPIR-V, it is text!\n"
  - create:
      name: text
      inputs: [{bytes: 74686973206973206e6f7420535049522d562c2069742069732074657874210a}]
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
  - create: {name: app, inputs: [kernel-a.spvasm]}
  - create: {name: native, inputs: [{native_of: app}]}
    expect: {result: error}
    simulator: {result: MODULE_BUILD_FAILURE, log_empty: false}
