# A lenient GPU that libraries take for a small Ponte Vecchio. Other profiles start from this one.
version: 1
devices: 1
name: zesim GPU simulator
architecture: pvc
integrated: false
fp16: true
fp64: true
images: true
sub_devices: 0
compute_units: 64
units_per_core: 8
threads_per_unit: 8
clock_mhz: 1000
power_watts: 100
sub_group_sizes: [8, 16, 32]
default_sub_group_size: 32
max_group_size: 1024
local_memory: 64 KiB
memory: 8 GiB
max_allocation: 4 GiB
memory_access:
  host: [rw, atomic, concurrent, concurrent_atomic]
  device: [rw, atomic, concurrent, concurrent_atomic]
  shared: [rw, atomic, concurrent, concurrent_atomic]
  cross_device: [rw, atomic, concurrent, concurrent_atomic]
  system: []
peer_access: true
compute_queues: 4
copy_queues: []
copy_fill_pattern: 128
timer_resolution: 1
timestamp_bits: 64
kernel_timestamp_bits: 64
extensions:
  - ZE_experimental_bindless_image
  - ZE_experimental_command_list_clone
  - ZE_experimental_event_pool_counter_based
  - ZE_experimental_event_query_timestamps
  - ZE_experimental_fabric
  - ZE_experimental_global_offset
  - ZE_experimental_image_memory_properties
  - ZE_experimental_image_view
  - ZE_experimental_immediate_command_list_append
  - ZE_experimental_kernel_allocation_properties
  - ZE_experimental_module_program
  - ZE_experimental_mutable_command_list
  - ZE_experimental_relaxed_allocation_limits
  - ZE_experimental_sub_allocations
  - ZE_extension_device_cache_line_size
  - ZE_extension_device_ip_version
  - ZE_extension_device_memory_properties
  - ZE_extension_device_usablemem_size_properties
  - ZE_extension_device_vector_sizes
  - ZE_extension_driver_ddi_handles
  - ZE_extension_eu_count
  - ZE_extension_event_query_kernel_timestamps
  - ZE_extension_external_memmap_sysmem
  - ZE_extension_external_semaphores
  - ZE_extension_float_atomics
  - ZE_extension_image_copy
  - ZE_extension_image_format_support
  - ZE_extension_image_query_alloc_properties
  - ZE_extension_image_view
  - ZE_extension_ipc_mem_handle_type
  - ZE_extension_kernel_max_group_size_properties
  - ZE_extension_linkage_inspection
  - ZE_extension_linkonce_odr
  - ZE_extension_memory_free_policies
  - ZE_extension_pci_properties
  - ZE_extension_record_replay_graph
  - ZE_extension_relaxed_allocation_limits
  - ZE_extension_srgb
  - ZE_extension_subgroups
  - ZE_extension_virtual_mem_readonly_properties
