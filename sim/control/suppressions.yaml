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
  - check: bounds
    library: libmkl_sycl_blas.so*
    kernel: "*gemm_kernel"
    access: read
    reason: >-
      oneMKL 2026.2 loads the next turn's operands ahead, and so in the last turn reads past the
      buffer into which it has packed them. It never uses those values: the product is right with
      zeros and with NaNs in their place.
  - check: bounds
    kernel: oneapi::mkl::gpu::internal::_POTRF_*
    memory: local
    reason: >-
      oneMKL 2026.2 asks for 28 rows of 28 elements, and indexes them from 4 to 31. A GPU rounds
      local memory up to a power of two, which covers that, and so does the spare page here.
