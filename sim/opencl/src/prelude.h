/* What comes before every source. */
#define __OPENCL_VERSION__ 300

/* Intel's compiler takes `half` without being asked. */
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

/* Intel's sub-group functions on 8 and 64 bits, which older versions of clang do not declare. */
#ifndef cl_intel_subgroups_long
#define cl_intel_subgroups_long 1
#endif
#ifndef cl_intel_subgroups_char
#define cl_intel_subgroups_char 1
#endif

#define ZS_FUNCTION __attribute__((overloadable, convergent))
#define ZS_BLOCKS(TYPE, SUFFIX, N)                                                                 \
  TYPE##N ZS_FUNCTION intel_sub_group_block_read_##SUFFIX##N(const __global TYPE *);               \
  void ZS_FUNCTION intel_sub_group_block_write_##SUFFIX##N(__global TYPE *, TYPE##N);
#define ZS_SHUFFLES(TYPE)                                                                          \
  TYPE ZS_FUNCTION intel_sub_group_shuffle(TYPE, uint);                                            \
  TYPE ZS_FUNCTION intel_sub_group_shuffle_xor(TYPE, uint);                                        \
  TYPE ZS_FUNCTION intel_sub_group_shuffle_up(TYPE, TYPE, uint);                                   \
  TYPE ZS_FUNCTION intel_sub_group_shuffle_down(TYPE, TYPE, uint);
#define ZS_BYTES(N) ZS_BLOCKS(uchar, uc, N) ZS_SHUFFLES(char##N) ZS_SHUFFLES(uchar##N)

ZS_BYTES() ZS_BYTES(2) ZS_BYTES(4) ZS_BYTES(8) ZS_BYTES(16)
ZS_BLOCKS(ulong, ul, ) ZS_BLOCKS(ulong, ul, 2) ZS_BLOCKS(ulong, ul, 4) ZS_BLOCKS(ulong, ul, 8)
