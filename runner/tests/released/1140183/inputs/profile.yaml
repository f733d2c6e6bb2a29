version: 1
base: pvc
devices: 2
extensions: [ZE_experimental_module_program]
memory: 2 GiB
max_allocation: 1 GiB
local_memory: 32 KiB
compute_units: 4
max_group_size: 256
sub_group_sizes: [16]
per_device:
  - {name: big, integrated: false}
  - {name: small, architecture: tgllp, fp16: false, fp64: false}
