version: 1
title: An OpenCL.std function takes a scalar argument and stays within its error bound
class: spec
search: [../inputs/kernels]
steps:
  - program: {name: app, inputs: [hypot.spvasm]}
  - launch:
      program: app
      kernel: scale
      items: 4
      args:
        - {f32: [5, -9, 12, 1.0e+30], expect: [13, 15, 16.970562748, 1.0e+30], tolerance: {ulp: 4}}
        - {f32: 12}
