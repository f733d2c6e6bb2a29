# Every `build_log` step checks for the NUL, and that a large enough buffer gets the whole log.
version: 1
title: A build log gives its size, then a C string, after success and failure
class: spec
rules: [log-size]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [kernel-a.spvasm]}
  - build_log: {module: app, size: 0, null_buffer: true}
    expect: {result: SUCCESS}
    simulator: {size: 1}
  - build_log: {module: app}
    expect: {result: SUCCESS}
  - build_log: {module: app, size: 4096}
    expect: {result: SUCCESS}
    simulator: {size: 1}
  - create: {name: failed, inputs: [kernel-a.spvasm, kernel-a-other.spvasm]}
    expect: {result: [SUCCESS, error]}
  - build_log: {module: failed}
    expect: {result: SUCCESS}
    simulator: {log: "`ka`"}
  - build_log: {module: failed, size: 65536}
    expect: {result: SUCCESS}
