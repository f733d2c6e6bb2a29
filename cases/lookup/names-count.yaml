version: 1
title: The count of kernel names is reported, lowered or obeyed
class: spec
rules: [names-count]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernels-three.spvasm]}
  - kernel_names: {module: app, size: 0, null_buffer: true}
    expect: {size: 3}
  - kernel_names: {module: app, size: 1}
    expect: {size: 1}
    simulator: {order: [kz]}
  - kernel_names: {module: app, size: 2}
    expect: {size: 2}
    simulator: {order: [kz, km]}
  - kernel_names: {module: app, size: 3}
    expect: {size: 3, kernels: [kz, km, kc]}
    simulator: {order: [kz, km, kc]}
  - kernel_names: {module: app, size: 9}
    expect: {size: 3, kernels: [kz, km, kc]}
