version: 1
title: A bundle goes from input to object to executable, and no other way
class: spec
search: [../inputs/modules]
steps:
  - bundle: {name: input, inputs: [kernel-a.spvasm]}
  - link: {name: too-early, bundles: [input]}
    expect: {error: invalid, log: object state, modules: {created: 0}}
  - compile: {name: object, bundle: input}
  - compile: {name: twice, bundle: object}
    expect: {error: invalid, log: input state}
  - build: {name: too-late, bundle: object}
    expect: {error: invalid, log: input state}
  - link: {name: app, bundles: [object]}
    expect: {modules: {created: 1}, kernels: [ka]}
  - link: {name: relinked, bundles: [app]}
    expect: {error: invalid, log: not executable state}
  - link: {name: again, bundles: [object]}
    expect: {modules: {created: 1}, kernels: [ka]}
  - launch: {program: again, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
