version: 1
title: A write past an allocation names the kernel, the work-item, the allocation and the line
class: advisory
requires: {simulator: true}
search: [../inputs/kernels]
steps:
  - program:
      name: app
      inputs: [{file: access.spvasm, replace: [{from: '"store"', to: '"_ZTSN3app5StoreE"'}]}]
  - launch: {program: app, kernel: _ZTSN3app5StoreE, items: 4, args: [{u32: [0, 0, 0, 0], expect: [7, 7, 7, 7]}]}
  - launch: {program: app, kernel: _ZTSN3app5StoreE, items: 6, group: 2, args: [{u32: [0, 0, 0, 0, 0]}]}
    expect:
      result: DEVICE_LOST
      log:
        - out-of-bounds write of 4 bytes in kernel `app::Store`
        - "work-item: global (5, 0, 0), local (1, 0, 0), group (2, 0, 0)"
        - at offset 20
        - "allocation: 20 bytes of"
        - "source: access.cl:12"
