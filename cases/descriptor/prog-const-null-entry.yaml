version: 1
title: Some inputs may have constants while others have none
class: advisory
rules: [prog-const-null-entry]
modes: [link]
search: [../inputs/modules]
steps:
  - create:
      name: app
      inputs: [{file: spec-const-a.spvasm, constants: [{id: 7, u32: 0x5a5a0070}]}, kernel-a.spvasm]
    expect: {imports: false, kernels: [k_spec_a, ka]}
  - launch: {module: app, kernel: k_spec_a, args: [{u32: [0], expect: [0x5a5a0070], marker: true}]}
