version: 1
title: Members are taken to a fixed point, whatever their order and with no host reference
class: advisory
rules: [link-versions-differ]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [icpx/spv_devref.o, archive/reversed_spv.a]}
    expect: {members: [a2.o, a1.o], modules: {inputs: [3]}, kernels: [_ZTS6DevRef], unresolved: []}
  - launch: {program: app, kernel: _ZTS6DevRef, args: [{i32: [5, 0], expect: [5, 37]}]}
