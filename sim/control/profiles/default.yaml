# Every feature, and no particular architecture. Other profiles start from this one.
version: 1
devices: 1
name: zesim GPU simulator
architecture: unknown
integrated: false
fp16: true
fp64: true
compute_units: 8
sub_group_sizes: [8, 16, 32]
max_group_size: 1024
local_memory: 64 KiB
memory: 8 GiB
max_allocation: 4 GiB
extensions:
  - ZE_experimental_event_pool_counter_based
  - ZE_experimental_global_offset
  - ZE_experimental_immediate_command_list_append
  - ZE_experimental_module_program
  - ZE_experimental_relaxed_allocation_limits
  - ZE_extension_device_cache_line_size
  - ZE_extension_device_ip_version
  - ZE_extension_device_usablemem_size_properties
  - ZE_extension_driver_ddi_handles
  - ZE_extension_eu_count
  - ZE_extension_float_atomics
  - ZE_extension_kernel_max_group_size_properties
  - ZE_extension_linkage_inspection
  - ZE_extension_linkonce_odr
  - ZE_extension_memory_free_policies
  - ZE_extension_pci_properties
  - ZE_extension_subgroups
