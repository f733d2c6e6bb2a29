# A data-centre GPU like the Max 1100 (Ponte Vecchio), which has no sub-groups of 8.
version: 1
name: zesim GPU simulator (pvc)
architecture: pvc
driver_version: 1.6.33578
images: false
sub_group_sizes: [16, 32]
local_memory: 128 KiB
memory: 48 GiB
max_allocation: 48 GiB
compute_units: 448
units_per_core: 8
threads_per_unit: 8
clock_mhz: 1550
power_watts: 300
memory_access:
  host: [rw]
  device: [rw, atomic]
  shared: [rw, atomic]
  cross_device: [rw, atomic, concurrent, concurrent_atomic]
compute_queues: 1
copy_queues: [1, 8]
copy_fill_pattern: 1
timer_resolution: 83
timestamp_bits: 36
kernel_timestamp_bits: 32
