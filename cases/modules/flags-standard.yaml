version: 1
title: Every build flag that the specification lists is accepted
class: spec
rules: [flags-standard]
search: [../inputs/modules]
steps:
  - create: {name: disable, inputs: [{file: kernel-a.spvasm, flags: -ze-opt-disable}]}
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - create: {name: level-0, inputs: [{file: kernel-a.spvasm, flags: -ze-opt-level=0}]}
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - create: {name: level-1, inputs: [{file: kernel-a.spvasm, flags: -ze-opt-level=1}]}
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - create: {name: level-2, inputs: [{file: kernel-a.spvasm, flags: -ze-opt-level=2}]}
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - create:
      name: large-buffers
      inputs: [{file: kernel-a.spvasm, flags: -ze-opt-greater-than-4GB-buffer-required}]
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - create: {name: registers, inputs: [{file: kernel-a.spvasm, flags: -ze-opt-large-register-file}]}
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - create: {name: offsets, inputs: [{file: kernel-a.spvasm, flags: -ze-opt-has-buffer-offset-arg}]}
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - create: {name: debug, inputs: [{file: kernel-a.spvasm, flags: -g}]}
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - create: {name: two, inputs: [{file: kernel-a.spvasm, flags: "-g,-ze-opt-disable"}]}
    expect: {kernels: [ka]}
    simulator: {log_empty: true}
  - launch: {module: two, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
