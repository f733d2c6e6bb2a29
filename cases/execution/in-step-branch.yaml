version: 1
title: After a branch, a sub-group sees what its last work-item wrote there
class: advisory
# No specification promises it, but GPUs run a sub-group in step, and libraries count on that.
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [in-step.spvasm]}
  - launch:
      program: app
      kernel: announce
      items: 16
      group: 16
      args:
        - u32: {from: 1, count: 16}
          expect: {fill: 32, count: 16}
