# A desktop GPU like the Arc B580 (Battlemage), for which SYCL picks its second Level Zero adapter.
version: 1
name: zesim GPU simulator (bmg)
architecture: bmg_g21
driver_version: 1.6.33578
sub_group_sizes: [16, 32]
local_memory: 128 KiB
memory: 12 GiB
max_allocation: 12 GiB
compute_units: 160
units_per_core: 8
threads_per_unit: 8
clock_mhz: 2850
power_watts: 190
memory_access:
  host: [rw, atomic]
  device: [rw, atomic]
  shared: [rw, atomic]
  cross_device: []
compute_queues: 1
copy_queues: [1]
copy_fill_pattern: 1
timer_resolution: 52
