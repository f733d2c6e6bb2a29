version: 1
title: Members with long or repeated names are told apart
class: spec
rules: [link-resolved]
search: [../inputs/containers]
steps:
  - program: {name: long, inputs: [bundler/llvm15_main.o, archive/long_names_gnu.a]}
    expect: {members: [a_member_name_longer_than_sixteen_bytes.o, name with spaces.o]}
  - program: {name: repeated, inputs: [bundler/llvm15_main.o, archive/duplicate_names.a]}
    expect: {members: [same.o, same.o], modules: {inputs: [3]}}
  - launch: {program: long, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
  - launch: {program: repeated, kernel: chain, items: 4, args: [{i32: [0, 1, 5, -3], expect: [2, 9, 37, -19]}]}
