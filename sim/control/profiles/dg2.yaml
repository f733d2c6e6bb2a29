# A desktop GPU like the Arc A770 (Alchemist), which has no double precision.
version: 1
name: zesim GPU simulator (dg2)
architecture: acm_g10
driver_version: 1.6.33578
fp64: false
memory: 16 GiB
compute_units: 512
units_per_core: 16
threads_per_unit: 8
clock_mhz: 2400
power_watts: 225
memory_access:
  host: [rw]
  device: [rw, atomic]
  shared: [rw, atomic]
  cross_device: []
compute_queues: 1
copy_queues: [1]
copy_fill_pattern: 16
timer_resolution: 52
timestamp_bits: 36
kernel_timestamp_bits: 32
