version: 1
title: An unknown build flag gets a warning
class: spec
rules: [flags-unknown]
requires: {api: "1.6"}
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [{file: kernel-a.spvasm, flags: -no-such-flag}]}
    expect: {log_empty: false}
