# Known faults of shipped libraries. Each reason is the evidence that the fault is real and that
# the library's results do not depend on it.
version: 1
suppressions:
  - check: race
    kernel: "*oneapi::dpl::*__parallel_find_or_impl_multiple_wgs*"
    reason: >-
      In oneDPL 2022.10 the groups share a result and a counter through relaxed atomics of work-group
      scope (`__atomic_ref` in sycl_defs.h), and the last group reads the result plainly
      (parallel_backend_sycl.h). It is right wherever global atomics hold for the whole device.
