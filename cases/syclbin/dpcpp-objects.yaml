version: 1
title: Three SYCLBIN objects from DPC++ link into one module
class: advisory
rules: [link-versions-differ]
search: [../inputs/containers]
steps:
  - syclbin: {name: kern, file: syclbin/object_kern.syclbin, state: object}
    expect: {calls: [il, compile], modules: {created: 0}}
  - syclbin: {name: a1, file: syclbin/object_a1.syclbin, state: object}
  - syclbin: {name: a2, file: syclbin/object_a2.syclbin, state: object}
  - link: {name: app, bundles: [kern, a1, a2]}
    expect:
      calls: [link]
      modules: {created: 1, flags: [[-ze-opt-level=2, -ze-opt-level=2, -ze-opt-level=2]]}
      kernels: [_ZTS4Fill, _ZTS5Chain]
  - launch: {program: app, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
