version: 1
title: A link is refused for a device that one of its bundles lacks
class: spec
requires: {devices: 2}
device: dual
search: [../inputs/modules]
steps:
  - syclbin: {name: a, state: object, modules: [{spirv: kernel-a.spvasm}], devices: [0, 1]}
  - syclbin: {name: b, state: object, modules: [{spirv: kernel-b.spvasm}], devices: [1]}
  - link: {name: both, bundles: [a, b], devices: [0, 1]}
    expect: {error: invalid, log: not for device 0, modules: {created: 0}}
  - link: {name: common, bundles: [a, b]}
    expect: {modules: {devices: [1], inputs: [2]}}
  - launch: {program: common, kernel: kb, device: 1, args: [{u32: [0], expect: [0x5a5a0003]}]}
