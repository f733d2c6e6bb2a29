version: 1
title: Double precision runs on a device that has it, and fails to build on one that does not
class: advisory
requires: {simulator: true}
device: ../inputs/profiles/two-architectures.yaml
search: [../inputs/kernels]
steps:
  - program:
      name: with
      inputs: &double
        - file: hypot.spvasm
          replace:
            - {from: OpTypeFloat 32, to: OpTypeFloat 64}
            - {from: OpCapability Int64, to: "OpCapability Int64\nOpCapability Float64"}
  - launch: {program: with, kernel: scale, args: [{f64: [3], expect: [5], tolerance: {ulp: 4}}, {f64: 4}]}
  - program: {name: without, inputs: *double, device: 1}
    expect: {result: MODULE_BUILD_FAILURE, log: needs double precision}
