version: 1
title: Rounding and flush modes are honoured, or the module is refused
class: advisory
search: [../inputs/kernels]
steps:
  - create: {name: app, inputs: [modes.spvasm]}
    expect: {result: [SUCCESS, MODULE_BUILD_FAILURE]}
    simulator: {result: SUCCESS}
  # As bits: 1 + 2^-30 rounds up to 1 + 2^-23, and 1 - 2^-30 down to 1 - 2^-24.
  - launch: {module: app, kernel: add_rounded_up, args: [{u32: [0x3f800000, 0x30800000], expect: [0x3f800001, 0x30800000]}]}
  - launch: {module: app, kernel: add_in_rtz_mode, args: [{u32: [0x3f800000, 0xb0800000], expect: [0x3f7fffff, 0xb0800000]}]}
  - launch: {module: app, kernel: add_in_ftz_mode, args: [{u32: [0x200, 0x200], expect: [0, 0x200]}]}
