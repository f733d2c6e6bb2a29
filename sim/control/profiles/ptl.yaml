# An integrated GPU like Panther Lake's Arc B390.
version: 1
name: zesim GPU simulator (ptl)
architecture: ptl_h
driver_version: 1.6.33578
integrated: true
sub_group_sizes: [16, 32]
local_memory: 128 KiB
compute_units: 96
units_per_core: 8
threads_per_unit: 10
clock_mhz: 2500
power_watts: 25
memory_access:
  host: [rw, atomic]
  device: [rw, atomic]
  shared: [rw, atomic]
  cross_device: []
compute_queues: 1
copy_queues: [1]
copy_fill_pattern: 1
timer_resolution: 52
