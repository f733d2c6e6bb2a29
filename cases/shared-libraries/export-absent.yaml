version: 1
title: A missing export is named before the driver is called
class: spec
search: [../inputs/containers]
steps:
  - program: {name: app, executable: linked/app_deps, shared_libraries: [linked/libdeps_a1.so]}
    expect: {error: build, unresolved: [_Z2a2i], calls: [], modules: {created: 0}}
