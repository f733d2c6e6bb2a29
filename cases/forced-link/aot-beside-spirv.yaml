version: 1
title: An AOT image is preferred to SPIR-V, and so fails a forced link
class: advisory
rules: [native-foreign-with-ir]
device: tgllp
search: [../inputs/containers]
steps:
  - program: {name: app, executable: linked/libjit_and_aot.so}
    expect: {false_error: aot_image, modules: {created: 1, formats: [native]}}
  - launch: {program: app, kernel: _ZTS5Chain, args: [{i32: [5, 0], expect: [5, 37]}]}
