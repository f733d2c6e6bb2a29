// Valid as OpenCL C, and as C under on_host.c. Sub-groups branch apart, and leave loops at different times.
static int halved(int x) {
  if (x % 2)
    return 3 * x + 1;
  return x / 2;
}

static inline __attribute__((always_inline)) int clamped(int x) {
  if (x > 100)
    x = 100;
  return x;
}

static int depth(int x) {
  int steps = 0;
  while (x > 1) {
    x = halved(x);
    steps++;
  }
  return steps;
}

kernel void collatz(global int *shared, global int *in, global int *out, int one) {
  int id = get_global_id(0);
  if (id >= 250)
    return;
  int sum = clamped(id);
  for (int i = 0; i < id % 5; i++)
    sum += clamped(depth(id + i));
  switch (id % 7) {
  case 0:
    sum += one;
    break;
  case 9:
    sum = 0;
    break;
  default:
    sum -= one;
  }
  out[id] = sum;
}

kernel void waits(global int *shared, global int *in, global int *out, int one) {
  int id = get_global_id(0);
  for (int round = 0; round < 3; round++) {
    if (id % 3 == round)
      out[id] = halved(id);
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

kernel void idle(global int *shared, global int *in, global int *out, int one) {
  out[0] = one;
}
