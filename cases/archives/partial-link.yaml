version: 1
title: The output of ld -r is split into its three images without size sections
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  # One image holds SPIR-V's magic number as a constant, which must not start a fourth.
  - program: {name: gnu, inputs: [partial/llvm15.o]}
    expect: &three {members: [], modules: {created: 1, inputs: [3]}, kernels: [chain], unresolved: []}
  - program: {name: lld, inputs: [partial/lld_llvm15.o]}
    expect: *three
  - launch: {program: gnu, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
  - launch: {program: lld, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
