version: 1
title: A library is found by name, as with -l
class: spec
rules: [link-resolved]
search: [../inputs/containers/bundler, ../inputs/containers/archive]
steps:
  - program: {name: app, inputs: [sized_main.o], libraries: [":gnu_sized.a"]}
    expect: {members: [a1.o, a2.o], modules: {created: 1, inputs: [3]}}
  - launch: {program: app, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
