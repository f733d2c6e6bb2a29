version: 1
title: An unknown build flag is ignored
class: spec
rules: [flags-unknown]
search: [../inputs/modules]
steps:
  - create: {name: dashed, inputs: [{file: kernel-a.spvasm, flags: -no-such-flag}]}
    expect: {imports: false, kernels: [ka]}
    simulator: {log: [warning, -no-such-flag]}
  - create: {name: word, inputs: [{file: kernel-a.spvasm, flags: garbage}]}
    expect: {imports: false, kernels: [ka]}
    simulator: {log: [warning, garbage]}
  - create: {name: level, inputs: [{file: kernel-a.spvasm, flags: -ze-opt-level=9}]}
    expect: {imports: false, kernels: [ka]}
    simulator: {log: [warning, -ze-opt-level=9]}
  - launch: {module: word, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
