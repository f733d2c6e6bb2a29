version: 1
title: A short buffer for a log is never overrun
class: advisory
rules: [log-short-buffer]
search: [../inputs/modules]
steps:
  - create: {name: app, inputs: [import-fn.spvasm]}
  - build_log: {module: app, size: 0}
    expect: {result: [SUCCESS, error]}
    simulator: {result: SUCCESS}
  - build_log: {module: app, size: 4}
    expect: {result: [SUCCESS, error]}
    simulator: {result: INVALID_SIZE}
