version: 1
title: Two exports fail the link even if nothing imports them
class: advisory
rules: [link-duplicate-fn]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [kernel-a.spvasm, export-fn.spvasm, export-fn-other.spvasm]}
    expect: {result: MODULE_BUILD_FAILURE}
    simulator: {log: foo}
