version: 1
title: The module calls of `zesim test case.yaml --mode build`
class: spec
steps:
- create:
    name: m0-0-source
    inputs:
    - file: inputs/recording/m0-0.spv
      flags: -g
    descriptor: false
- create:
    name: m0
    inputs:
    - native_of: m0-0-source
    format: native
    descriptor: false
  expect:
    result: SUCCESS
    imports: false
    kernels:
    - k_imp
- kernel:
    module: m0
    name: k_imp
  expect:
    result: SUCCESS
- kernel:
    module: m0
    name: k_imp
  expect:
    result: SUCCESS
- create:
    name: m1
    inputs:
    - inputs/recording/m1-0.spv
    descriptor: false
  expect:
    result: SUCCESS
    imports: true
    kernels:
    - k_imp
- create:
    name: m2
    inputs:
    - file: inputs/recording/m2-0.spv
      flags: -library-compilation
    - file: inputs/recording/m2-1.spv
      constants:
      - id: 7
        u32: 1515847792
    descriptor: true
  expect:
    result: SUCCESS
    imports: false
    kernels:
    - k_spec_a
- dynamic_link:
    modules:
    - m1
    - m2
  expect:
    result: SUCCESS
- kernel:
    module: m1
    name: k_imp
  expect:
    result: SUCCESS
