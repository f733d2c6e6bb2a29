# An integrated GPU like Meteor Lake's Arc.
version: 1
name: zesim GPU simulator (mtl)
architecture: mtl_h
driver_version: 1.6.33578
integrated: true
compute_units: 128
units_per_core: 16
threads_per_unit: 8
clock_mhz: 2250
power_watts: 28
memory_access:
  host: [rw, atomic]
  device: [rw, atomic]
  shared: [rw, atomic]
  cross_device: []
compute_queues: 1
copy_queues: [1]
copy_fill_pattern: 16
timer_resolution: 52
timestamp_bits: 36
kernel_timestamp_bits: 32
