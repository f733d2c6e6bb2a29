version: 1
title: A copy that overruns its source or its destination is refused, and writes nothing
class: advisory
requires: {simulator: true}
steps:
  - allocate: {name: small, u32: [1, 2]}
  - allocate: {name: large, kind: host, u32: [5, 6, 7, 8]}
  - copy: {from: large, to: small, size: 9}
    expect:
      result: INVALID_SIZE
      log: "out-of-bounds access: a copy writes 9 bytes at offset 0 of a device allocation of 8 bytes"
  - copy: {from: large, to: small, size: 8, from_offset: 12}
    expect:
      result: INVALID_SIZE
      log: "out-of-bounds access: a copy reads 8 bytes at offset 12 of a host allocation of 16 bytes"
  - read: {buffer: small, u32: [1, 2]}
