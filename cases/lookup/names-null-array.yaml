version: 1
title: The array of kernel names is optional, whatever the count
class: spec
rules: [names-null-array]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernels-three.spvasm]}
  - kernel_names: {module: app, size: 9, null_buffer: true}
    expect: {size: 3}
