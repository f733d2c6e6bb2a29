# A GPU of no architecture that a library knows, for which SYCL uses queues and fences.
version: 1
name: zesim GPU simulator (generic)
architecture: unknown
compute_units: 8
default_sub_group_size: 16
