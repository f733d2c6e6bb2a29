// Each kernel is built twice: with BUG as 1 for its bug, and as 0 for its corrected twin.
// The line before it gives the severity of its finding, and then any text that the report must hold.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// As in host.c. Each buffer holds 1024 numbers: `out` is shared memory full of zeros, `data` is
// device memory that counts from 0, and `fresh` is device memory that nothing has set. `one` is 1.
enum { GROUP = 64, GROUPS = 4, ITEMS = GROUP * GROUPS, LANES = 16 };
#define KERNEL(name) \
  __attribute__((intel_reqd_sub_group_size(LANES))) \
  kernel void name(global int *out, global int *data, global int *fresh, int one)

#define ID ((int)get_global_id(0))
#define LID ((int)get_local_id(0))
#define GID ((int)get_group_id(0))
#define LANE ((int)get_sub_group_local_id())
#define LOCAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define GLOBAL_BARRIER barrier(CLK_GLOBAL_MEM_FENCE)

#define ATOMIC(p) ((volatile atomic_int *)(p))
#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define ACQ_REL memory_order_acq_rel
#define DEVICE memory_scope_device
#define WORK_GROUP memory_scope_work_group
#define SUB_GROUP memory_scope_sub_group
