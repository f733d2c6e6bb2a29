version: 1
title: A fast link takes DPC++'s AOT library on the device that it was compiled for
class: advisory
rules: [native-foreign-with-ir]
device: tgllp
requires: {simulator: true}
search: [../inputs/containers]
steps:
  - syclbin: {name: kern, file: syclbin/object_kern.syclbin, state: object}
  - syclbin: {name: a1, file: syclbin/object_a1.syclbin, state: object}
  - syclbin: {name: a2, file: syclbin/object_a2_aot.syclbin, state: object}
  - link: {name: app, bundles: [kern, a1, a2], fast: true}
    expect: {modules: {formats: [native, spirv], inputs: [1, 2], dynamic_links: [2]}}
  - launch: {program: app, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
