version: 1
title: A member that nothing references stays out, with a warning about its kernel
class: advisory
rules: [link-versions-differ]
# DPC++'s SPIR-V objects mix versions and fail spirv-val, so no driver has to take them.
search: [../inputs/containers]
steps:
  - program: {name: app, inputs: [icpx/spv_main.o, archive/gnu_spv.a]}
    expect: {members: [a1.o, a2.o], warnings: [InLib], kernels: [_ZTS4Fill, _ZTS5Chain]}
  - launch: {program: app, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
  - program: {name: whole, inputs: [icpx/spv_main.o, archive/gnu_spv.a], whole_archive: true}
    expect: {warnings: [], kernels: [_ZTS4Fill, _ZTS5Chain, _ZTS5InLib]}
  - launch: {program: whole, kernel: _ZTS5InLib, args: [{i32: [0], expect: [3]}]}
