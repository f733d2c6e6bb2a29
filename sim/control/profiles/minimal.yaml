# Tight limits, to exercise a program's fallbacks.
version: 1
base: generic
name: zesim GPU simulator (minimal)
fp16: false
fp64: false
images: false
sub_group_sizes: [8]
max_group_size: 64
local_memory: 16 KiB
memory: 256 MiB
max_allocation: 64 MiB
