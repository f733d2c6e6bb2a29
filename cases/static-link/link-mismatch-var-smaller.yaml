version: 1
title: A variable that is smaller than its import fails the link
class: advisory
rules: [link-mismatch-var]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs:
        - import-var.spvasm
        - file: export-var.spvasm
          replace:
            - {from: OpCapability Kernel, to: OpCapability Kernel OpCapability Int8}
            - {from: OpTypeInt 32, to: OpTypeInt 8}
            - {from: "0x5a5a0050", to: "0x50"}
    expect: {result: error, log: gv}
    simulator: {result: MODULE_BUILD_FAILURE, log: ["`gv`", "input 0", "input 1"]}
