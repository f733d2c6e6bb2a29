// Shared by the generated kernels. With -DHOST the same source is compiled for the processor, and
// the built-in functions are those below and in reference.c.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#include "layout.h"

#ifndef HOST
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#define CALL_EITHER(condition, f, g, ...) ((condition) ? &f : &g)(__VA_ARGS__)
#define LOCAL local
#define SUB_GROUP(n) __attribute__((intel_reqd_sub_group_size(n)))
// The device knows by itself which work-items of a sub-group have come the same way.
#define AMONG(mask, condition) 0u
#define PARTIAL(mask, name, x) sub_group_non_uniform_##name(x)
#define BALLOT(mask, x) sub_group_ballot(x).s0
#define FIRST(mask, x) sub_group_broadcast_first(x)
#define OMITTED(when, ...)
#else
#include <opencl-c-base.h>
#define CALL_EITHER(condition, f, g, ...) ((condition) ? f(__VA_ARGS__) : g(__VA_ARGS__))
#define kernel
#define local global
#define LOCAL static global
#define SUB_GROUP(n)
#define FN static __attribute__((overloadable))

size_t get_global_id(uint), get_local_id(uint), get_group_id(uint), get_local_size(uint);
size_t get_global_size(uint), get_global_offset(uint), get_num_groups(uint);
size_t get_local_linear_id(void), get_global_linear_id(void);
uint get_sub_group_id(void), get_sub_group_local_id(void), get_sub_group_size(void);
void meet(uint mask), note_needed(int);
ulong fold(uint mask, int operation, int span, ulong value, uint from);
#define barrier(flags) meet(WORK_GROUP)
#define sub_group_barrier(flags) meet(ALL_LANES)
#define async_work_group_strided_copy(to, from, count, stride, event) \
  ({ for (size_t j = 0; j < (count) && !get_local_linear_id(); j++) (to)[j] = (from)[j * (stride)]; 0; })
#define wait_group_events(count, events) meet(WORK_GROUP)
#define event_t int
#define OMITTED(when, ...) note_needed(when); __VA_ARGS__

#define SPAN(T, name, span, is_signed) \
  FN T name##_add(uint mask, T x) { return fold(mask, ADD, span, x, 0); } \
  FN T name##_min(uint mask, T x) { return fold(mask, is_signed ? SIGNED_MIN : MIN, span, x, 0); } \
  FN T name##_max(uint mask, T x) { return fold(mask, is_signed ? SIGNED_MAX : MAX, span, x, 0); }
#define WHOLE(T, name) \
  FN T work_group_##name(T x) { return name(WORK_GROUP, x); } FN T sub_group_##name(T x) { return name(ALL_LANES, x); }
#define COLLECTIVES(T, is_signed) \
  SPAN(T, reduce, REDUCE, is_signed) SPAN(T, scan_inclusive, INCLUSIVE, is_signed) \
  FN T scan_exclusive_add(uint mask, T x) { return fold(mask, ADD, EXCLUSIVE, x, 0); } \
  WHOLE(T, reduce_add) WHOLE(T, reduce_min) WHOLE(T, reduce_max) WHOLE(T, scan_exclusive_add) \
  WHOLE(T, scan_inclusive_add) WHOLE(T, scan_inclusive_min) WHOLE(T, scan_inclusive_max) \
  FN T sub_group_broadcast(T x, uint from) { return fold(ALL_LANES, READ, REDUCE, x, from); } \
  FN T sub_group_shuffle(T x, uint from) { return fold(ALL_LANES, READ, REDUCE, x, from); }
COLLECTIVES(int, 1) COLLECTIVES(uint, 0) COLLECTIVES(long, 1) COLLECTIVES(ulong, 0)
#define work_group_any(x) reduce_max(WORK_GROUP, (int)((x) != 0))
#define work_group_all(x) reduce_min(WORK_GROUP, (int)((x) != 0))
#define sub_group_any(x) reduce_max(ALL_LANES, (int)((x) != 0))
#define sub_group_all(x) reduce_min(ALL_LANES, (int)((x) != 0))

#define BALLOT(mask, x) reduce_add(mask, (uint)((x) != 0) << get_sub_group_local_id())
#define AMONG BALLOT
#define PARTIAL(mask, name, x) name(mask, x)
#define FIRST(mask, x) fold(mask, READ, REDUCE, x, __builtin_ctz(mask))

#define SATURATE(T, F, low, high) \
  FN T convert_##T##_sat(F x) { return x != x ? 0 : x <= (F)low ? low : x >= (F)high ? high : (T)x; }
#define INTEGER(T, U, bits, low, high) \
  FN T min(T a, T b) { return a < b ? a : b; } \
  FN T max(T a, T b) { return a > b ? a : b; } \
  FN U abs_diff(T a, T b) { return a > b ? (U)a - (U)b : (U)b - (U)a; } \
  FN T clz(T a) { return a ? __builtin_clzl((U)a) - (64 - bits) : bits; } \
  FN T popcount(T a) { return __builtin_popcountl((U)a); } \
  FN T rotate(T a, T b) { int n = b & (bits - 1); return n ? (ulong)(U)a << n | (U)a >> (bits - n) : a; } \
  FN T mul_hi(T a, T b) { return (unsigned __int128)(__int128)a * (unsigned __int128)(__int128)b >> bits; } \
  FN T hadd(T a, T b) { return ((__int128)a + b) >> 1; } \
  FN T add_sat(T a, T b) { __int128 r = (__int128)a + b; return r < low ? low : r > high ? high : r; } \
  FN T sub_sat(T a, T b) { __int128 r = (__int128)a - b; return r < low ? low : r > high ? high : r; } \
  SATURATE(T, float, low, high) SATURATE(T, double, low, high)
INTEGER(char, uchar, 8, CHAR_MIN, CHAR_MAX) INTEGER(uchar, uchar, 8, 0, UCHAR_MAX)
INTEGER(short, ushort, 16, SHRT_MIN, SHRT_MAX) INTEGER(ushort, ushort, 16, 0, USHRT_MAX)
INTEGER(int, uint, 32, INT_MIN, INT_MAX) INTEGER(uint, uint, 32, 0, UINT_MAX)
INTEGER(long, ulong, 64, LONG_MIN, LONG_MAX) INTEGER(ulong, ulong, 64, 0, ULONG_MAX)

#define UNARY(name) \
  FN float name(float x) { return __builtin_##name##f(x); } FN double name(double x) { return __builtin_##name(x); }
UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(rint) UNARY(round) UNARY(sqrt)
#define REAL(T, suffix) \
  FN T fma(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); } \
  FN T fmin(T a, T b) { return b != b || a < b ? a : b; } \
  FN T fmax(T a, T b) { return b != b || a > b ? a : b; }
REAL(float, f) REAL(double, )

// The reference runs one work-item at a time.
#define ATOMIC(T, name, new) \
  static T name(volatile T *p, T x) { T old = *p; *p = new; return old; }
ATOMIC(uint, atomic_add, old + x) ATOMIC(ulong, atom_add, old + x) ATOMIC(uint, atomic_sub, old - x)
ATOMIC(uint, atomic_xor, old ^ x) ATOMIC(uint, atomic_max, max(old, x)) ATOMIC(uint, atomic_xchg, x)
#define atomic_inc(p) atomic_add(p, 1)
static uint atomic_cmpxchg(volatile uint *p, uint expected, uint x) { return atomic_xchg(p, *p == expected ? x : *p); }
#endif

constant uint PRIMES[8] = {2, 3, 5, 7, 11, 13, 17, 19};

typedef union { ulong l[2]; uint i[4]; ushort s[8]; uchar b[16]; } Mixed;

// `max` changes nothing. Debian's translator forgets to saturate a result that a phi takes directly.
#define SATURATED(T, x) max(convert_##T##_sat(x), (T)((T)-1 < 0 ? 1ul << (8 * sizeof(T) - 1) : 0))
// The sign and payload of a NaN are open.
#define FLOAT_BITS(x) ((x) != (x) ? 1u : as_uint(x))
#define DOUBLE_BITS(x) ((x) != (x) ? 1ul : as_ulong(x))
#define KEEP(x) (h = (h ^ h >> 15) * 0x2c1b3c6du + (uint)(x))
#define KEEP64(x) (KEEP(x), KEEP((ulong)(x) >> 32))

static Record turned(Record r, uint x) {
  r.b += r.c[1] ^ x, r.c[2] = r.a, r.a = r.d >> 9, r.d = r.d * 3 + r.b;
  return r;
}
static void bump(uint *p, uint x) { *p = *p * 5 + x; }
__attribute__((noinline)) static uint steps(uint x, uint *count) {
  for (; x % 8; x += 3) ++*count;
  return x;
}
static void add_in_loop(global uint *p, uint x) {
  for (uint old = 0, seen; (seen = atomic_cmpxchg(p, old, old + x)) != old;) old = seen;
}
// A GPU may hang in this lock, but programs that were green on zesim must stay so.
static void add_under_lock(global uint *lock, global uint *p, uint x) {
  while (atomic_cmpxchg(lock, 0, 1)) {}
  atomic_xchg(p, atomic_add(p, 0) + x);
  atomic_xchg(lock, 0);
}
static uint descend(uint x, uint depth, const uint *outer) {
  uint own[2] = {x, *outer};
  if (depth == 0) return x ^ *outer;
  own[x % 2] += descend(x * 3 + 1, depth - 1, own + depth % 2);
  return x & 4 ? own[0] - own[1] : own[1] * descend(x >> 1, depth / 2, outer);
}
static uint halved(uint x, uint *count) { return ++*count, x / 2; }

#define PARAMETERS \
  global const ulong *in, global const float *floats, global const double *doubles, global ulong *out, \
  global uint *sums, global ulong *scratch, uint n, ulong wide, Record arg, local ulong *pool
#define ARGUMENTS in, floats, doubles, out, sums, scratch, n, wide, arg, pool
