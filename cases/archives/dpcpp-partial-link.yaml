version: 1
title: DPC++ objects that went through ld -r link
class: advisory
rules: [link-versions-differ]
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [partial/spv.o]}
    expect: {modules: {created: 1, inputs: [3]}, kernels: [_ZTS4Fill, _ZTS5Chain], unresolved: []}
  - launch: {program: app, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
