version: 1
title: A SYCLBIN loads only in the state that it was compiled for
class: advisory
search: [../inputs/containers]
steps:
  - syclbin: {name: wrong, file: syclbin/input.syclbin, state: object}
    expect: {error: invalid, log: compiled for input state, calls: []}
  - syclbin: {name: wrong, file: syclbin/object_a2.syclbin, state: executable}
    expect: {error: invalid, log: compiled for object state, calls: []}
  - syclbin: {name: wrong, file: syclbin/executable.syclbin, state: input}
    expect: {error: invalid, log: compiled for executable state, calls: []}
  - syclbin: {name: input, file: syclbin/input.syclbin, state: input}
  - build: {name: built, bundle: input}
    expect: {modules: {created: 1}, kernels: [_ZTS4Fill, _ZTS5Chain]}
  - syclbin: {name: loaded, file: syclbin/executable_per_kernel.syclbin, state: executable}
    expect: {modules: {created: 2}, kernels: [_ZTS4Fill, _ZTS5Chain]}
  - launch: {program: built, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
  - launch: {program: loaded, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
