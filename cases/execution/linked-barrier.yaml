version: 1
title: A function of another module uses the caller's work-item and barrier
class: spec
rules: [dyn-resolved, link-resolved]
search: [../inputs/kernels]
steps:
  - program: {name: static, inputs: [rotate-user.spvasm, rotate.spvasm]}
  - program: {name: dynamic, inputs: [rotate-user.spvasm, rotate.spvasm], strategy: dynamic}
  - launch:
      program: static
      kernel: shift
      items: 8
      group: 4
      args: &rotated [{u32: [1, 2, 3, 4, 5, 6, 7, 8], expect: [2, 3, 4, 1, 6, 7, 8, 5]}, {local: 16}]
  - launch: {program: dynamic, kernel: shift, items: 8, group: 4, args: *rotated}
