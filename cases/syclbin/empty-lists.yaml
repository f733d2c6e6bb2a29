version: 1
title: No devices is an error, and no bundles is an empty program
class: spec
search: [../inputs/modules]
steps:
  - syclbin: {name: a, state: object, modules: [{spirv: kernel-a.spvasm}]}
  - syclbin: {name: hollow, state: object, modules: []}
  - link: {name: nowhere, bundles: [a], devices: []}
    expect: {error: invalid, log: devices is empty}
  - link: {name: neither, bundles: [], devices: [], fast: true}
    expect: {error: invalid, log: devices is empty}
  - link: {name: nothing, bundles: []}
    expect: &empty {calls: [], modules: {created: 0, dynamic_links: []}, kernels: []}
  - link: {name: nothing-fast, bundles: [], fast: true}
    expect: *empty
  - link: {name: no-images, bundles: [hollow], fast: true}
    expect: *empty
