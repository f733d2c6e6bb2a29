# An integrated GPU like Skylake's HD Graphics 520, for which oneDNN writes no machine code.
version: 1
name: zesim GPU simulator (skl)
architecture: skl
driver_version: 1.6.33578
integrated: true
max_group_size: 256
compute_units: 24
threads_per_unit: 7
clock_mhz: 1050
power_watts: 15
memory_access:
  host: [rw, atomic]
  device: [rw, atomic]
  shared: [rw, atomic]
  cross_device: []
compute_queues: 1
timer_resolution: 83
timestamp_bits: 36
kernel_timestamp_bits: 32
