version: 1
title: A build log may be destroyed before or after its module
class: spec
rules: [destroy-log-any-order]
search: [../inputs/modules]
steps:
  - create: {name: first, inputs: [import-fn.spvasm]}
  - destroy: {log: first}
    expect: {result: SUCCESS}
  - destroy: {module: first}
    expect: {result: SUCCESS}
  - create: {name: second, inputs: [import-fn.spvasm]}
  - destroy: {module: second}
    expect: {result: SUCCESS}
  - build_log: {module: second}
    expect: {result: SUCCESS}
    simulator: {log: "`foo`"}
  - destroy: {log: second}
    expect: {result: SUCCESS}
