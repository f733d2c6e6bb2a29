# A desktop GPU like Battlemage, for which SYCL picks its second Level Zero adapter.
version: 1
name: zesim GPU simulator (bmg)
architecture: bmg_g21
sub_group_sizes: [16, 32]
local_memory: 128 KiB
memory: 12 GiB
max_allocation: 12 GiB
