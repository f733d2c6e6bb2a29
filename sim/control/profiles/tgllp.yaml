# An integrated GPU like Tiger Lake's, which has no double precision.
version: 1
name: zesim GPU simulator (tgllp)
architecture: tgllp
integrated: true
fp64: false
max_group_size: 512
