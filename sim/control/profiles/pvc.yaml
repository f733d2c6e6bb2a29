# A data-centre GPU like Ponte Vecchio, which has no sub-groups of 8.
version: 1
name: zesim GPU simulator (pvc)
architecture: pvc
sub_group_sizes: [16, 32]
local_memory: 128 KiB
memory: 48 GiB
max_allocation: 48 GiB
