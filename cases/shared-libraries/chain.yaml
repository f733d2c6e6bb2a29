version: 1
title: A program is linked with its libraries' images, the program first
class: advisory
rules: [link-versions-differ]
search: [../inputs/containers]
steps:
  - program:
      name: app
      executable: linked/app_deps
      shared_libraries: [linked/libdeps_a2.so, linked/libjit.so, linked/libdeps_a1.so]
    expect:
      calls: [il, il, il, compile, compile, compile, link]
      modules: {created: 1, names: [[app_deps, libdeps_a1.so, libdeps_a2.so]]}
      kernels: [_ZTS4Fill, _ZTS5Chain]
  - launch: {program: app, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
