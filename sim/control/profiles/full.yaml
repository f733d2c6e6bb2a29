# Every feature: two devices of two tiles, with copy queues, whose kernels can reach any host memory.
version: 1
name: zesim GPU simulator (full)
devices: 2
sub_devices: 2
copy_queues: [1, 4]
memory_access:
  system: [rw, atomic, concurrent, concurrent_atomic]
