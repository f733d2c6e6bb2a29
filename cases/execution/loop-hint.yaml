version: 1
title: A loop hint may stand between a label and its phi
class: advisory
search: [../inputs/kernels]
steps:
  - create: {name: app, inputs: [loop-hint.spvasm]}
  - launch: {module: app, kernel: k, args: [{u32: [0], expect: [3]}]}
