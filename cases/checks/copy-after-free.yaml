version: 1
title: A copy from freed memory is refused
class: advisory
requires: {simulator: true}
steps:
  - allocate: {name: gone, u32: [1, 2]}
  - allocate: {name: kept, u32: [0, 0]}
  - free: {buffer: gone}
  - copy: {from: gone, to: kept, size: 8}
    expect: {result: INVALID_ARGUMENT, log: "use after free: a copy reads 8 bytes"}
