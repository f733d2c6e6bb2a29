# An integrated GPU like Tiger Lake's Iris Xe, which has no double precision.
version: 1
name: zesim GPU simulator (tgllp)
architecture: tgllp
driver_version: 1.6.33578
integrated: true
fp64: false
max_group_size: 512
compute_units: 96
units_per_core: 16
threads_per_unit: 7
clock_mhz: 1300
power_watts: 28
memory_access:
  host: [rw, atomic]
  device: [rw, atomic]
  shared: [rw, atomic]
  cross_device: []
compute_queues: 1
timer_resolution: 83
timestamp_bits: 36
kernel_timestamp_bits: 32
