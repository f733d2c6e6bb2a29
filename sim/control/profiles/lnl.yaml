# An integrated GPU like Lunar Lake's Arc 140V.
version: 1
name: zesim GPU simulator (lnl)
architecture: lnl_m
driver_version: 1.6.33578
integrated: true
sub_group_sizes: [16, 32]
local_memory: 128 KiB
compute_units: 64
units_per_core: 8
threads_per_unit: 8
clock_mhz: 1950
power_watts: 17
memory_access:
  host: [rw, atomic]
  device: [rw, atomic]
  shared: [rw, atomic]
  cross_device: []
compute_queues: 1
copy_queues: [1]
copy_fill_pattern: 1
timer_resolution: 52
