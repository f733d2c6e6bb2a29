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
    reason: &ahead >-
      The inner kernels of oneMKL's matrix products (2025.3, 2026.2), such as `sgemm_kernel` and
      `dsyrk_kernel_u`, load the next turn's operands ahead. So the last turn reads just past the
      buffer into which oneMKL has packed them. The products are right without those values.
  - {check: bounds, library: libmkl_sycl_blas.so*, kernel: "*gemm_kernel_b0", access: read, reason: *ahead}
  - {check: bounds, library: libmkl_sycl_blas.so*, kernel: "*rk_kernel_l", access: read, reason: *ahead}
  - {check: bounds, library: libmkl_sycl_blas.so*, kernel: "*rk_kernel_u", access: read, reason: *ahead}
  - check: bounds
    kernel: oneapi::mkl::gpu::internal::_POTRF_*
    memory: local
    reason: >-
      oneMKL 2026.2 asks for 28 rows of 28 elements, and indexes them from 4 to 31. A GPU rounds
      local memory up to a power of two, which covers that, and so does the spare page here.
  - check: bounds
    library: libonedal_dpc.so*
    kernel: "*primitives::beta_copy_transform<*"
    access: read
    memory: freed-in-flight
    reason: >-
      oneDAL 2026.2 frees the coefficients of a linear regression without waiting for the kernel that
      copies them, as `--check order` shows. SYCL's pool keeps the memory, and so do we until the
      commands before the free have ended.
  - check: bounds
    library: libccl.so*
    kernel: "*handler::fill<unsigned long>*"
    access: write
    memory: device
    reason: >-
      As it makes a communicator, oneCCL 2022.2 clears one word past a buffer of ten. No kernel reads
      that word, which would be reported.
  - check: bounds
    library: libmkl_sycl_vm.so*
    kernel: "*oneapi::mkl::vm::*"
    access: read
    memory: freed-in-flight
    reason: >-
      The vector functions of oneMKL 2026.2 copy an operand in host USM to the device, and free that
      copy as soon as they have launched the kernel, as `--check order` shows. It too stays.
