version: 1
title: A built-in variable that two inputs import is not unresolved
class: spec
rules: [link-builtin-var]
search: [../inputs/modules]
steps:
  - program: {name: app, inputs: [builtin-var.spvasm, builtin-var-second.spvasm]}
    expect: {modules: {created: 1, dynamic_links: []}, kernels: [k_gid, k_gid2], unresolved: []}
