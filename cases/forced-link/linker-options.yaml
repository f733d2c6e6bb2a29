version: 1
title: A build takes linker options, and forcing a link with them is a known false error
class: spec
rules: [flags-standard]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [kernel-a.spvasm], link_options: -ze-opt-level=1}
    expect: {false_error: linker_options, modules: {created: 1, flags: [[-ze-opt-level=1]]}}
  - launch: {program: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001], marker: true}]}
  # Two inputs are linked in either mode, so this error is a true one.
  - program: {name: two, inputs: [kernel-a.spvasm, kernel-b.spvasm], link_options: -ze-opt-level=1}
    expect: {error: build, log: no linker options, modules: {created: 0}}
