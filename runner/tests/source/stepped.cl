// The tests name these lines by their numbers.
typedef struct { int count; float weights[3]; char tag; } Sample;
enum Colour { RED, GREEN = 5 };
constant int table[3] = {7, 8, 9};

static int twice(int x) {
  int doubled = 2 * x;
  return doubled;
}

static inline __attribute__((always_inline)) void put(global int *to, int index) {
  to[index] = twice(index);
}

kernel void tour(global int *shared, global int *in, global int *out, int one) {
  local int tile[64];
  int id = get_global_id(0);
  Sample sample = {id, {0.5f, 1.5f, 2.5f}, 'z'};
  enum Colour colour = GREEN;
  float3 corners[2] = {(float3)(1, 2, 3), (float3)(4, 5, id)};
  short grid[2][3] = {{1, 2, 3}, {4, 5, -6}};
  tile[get_local_id(0)] = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id % 2 == 0)
    sample.count = table[id % 3];
  else
    put(out, id);
  shared[id] = sample.count + tile[63];
}

kernel void overruns(global int *shared, global int *in, global int *out, int one) {
  int id = get_global_id(0);
  put(out, id == 70 ? 1024 : id);
}

kernel void races(global int *shared, global int *in, global int *out, int one) {
  int id = get_global_id(0);
  out[id == 70 ? 3 : id] = id;
}

kernel void diverges(global int *shared, global int *in, global int *out, int one) {
  int id = get_global_id(0);
  if (id > 20)
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void churns(global int *shared, global int *in, global int *out, int one) {
  int value = in[get_global_id(0)];
  for (int i = 0; i < 1000000 * one; i++) value = value * value + i;
  out[get_global_id(0)] = value;
}
