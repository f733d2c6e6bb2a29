/* oneDNN on the GPU: a ReLU and a matrix product, checked against plain loops. */
#include <dnnl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define OK(call) do { int s = call; if (s) { printf("FAIL: status %d from %s\n", s, #call); exit(1); } } while (0)
enum { N = 16 };
int main(int argc, char **argv) {
  if (!strcmp(argv[1], "list")) return puts("relu\nmatmul"), 0;
  int relu = !strcmp(argv[1], "relu");
  dnnl_engine_t e; dnnl_stream_t q; dnnl_memory_desc_t d; dnnl_memory_t in, out;
  dnnl_primitive_desc_t pd; dnnl_primitive_t p; float h[N * N], *m;
  OK(dnnl_engine_create(&e, dnnl_gpu, 0));
  OK(dnnl_stream_create(&q, e, dnnl_stream_default_flags));
  OK(dnnl_memory_desc_create_with_tag(&d, 2, (dnnl_dims_t){N, N}, dnnl_f32, dnnl_ab));
  OK(dnnl_memory_create(&in, d, e, DNNL_MEMORY_ALLOCATE));
  OK(dnnl_memory_create(&out, d, e, DNNL_MEMORY_ALLOCATE));
  OK(dnnl_memory_map_data(in, (void **)&m));
  for (int i = 0; i < N * N; i++) m[i] = h[i] = i % 7 - 3;
  OK(dnnl_memory_unmap_data(in, m));
  if (relu) OK(dnnl_eltwise_forward_primitive_desc_create(&pd, e, dnnl_forward_inference, dnnl_eltwise_relu, d, d, 0, 0, 0));
  else OK(dnnl_matmul_primitive_desc_create(&pd, e, d, d, 0, d, 0));
  OK(dnnl_primitive_create(&p, pd));
  dnnl_exec_arg_t args[] = {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}, {DNNL_ARG_WEIGHTS, in}};
  OK(dnnl_primitive_execute(p, q, relu ? 2 : 3, args));
  OK(dnnl_stream_wait(q));
  OK(dnnl_memory_map_data(out, (void **)&m));
  for (int i = 0; i < N * N; i++) {
    float want = relu && h[i] > 0 ? h[i] : 0;
    for (int k = 0; !relu && k < N; k++) want += h[i / N * N + k] * h[k * N + i % N];
    if (m[i] != want) return printf("FAIL at %d\n", i), 1;
  }
  return puts("PASS"), 0;
}
