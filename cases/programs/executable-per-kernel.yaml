version: 1
title: A program that was split per kernel has a module for each
class: advisory
search: [../inputs/containers]
steps:
  - program: {name: app, executable: linked/app_per_kernel}
    expect:
      modules: {created: 2, inputs: [1, 1], flags: [[" -ze-opt-level=2"], [" -ze-opt-level=2"]]}
      kernels: [_ZTS4Fill, _ZTS5Chain]
  - launch: {program: app, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
