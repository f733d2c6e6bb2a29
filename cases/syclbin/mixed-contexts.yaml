version: 1
title: Bundles of different contexts do not link
class: spec
search: [../inputs/modules]
steps:
  - syclbin: {name: a, state: object, modules: [{spirv: kernel-a.spvasm}], context: first}
  - syclbin: {name: b, state: object, modules: [{spirv: kernel-b.spvasm}], context: second}
  - link: {name: app, bundles: [a, b]}
    expect: {error: invalid, log: different contexts, modules: {created: 0}}
