// Joint matrices of several types and layouts, compared with plain C++ on the host.
#include <sycl/sycl.hpp>
#include "check.hpp"

using namespace sycl::ext::oneapi::experimental::matrix;
namespace intel = sycl::ext::intel::experimental::matrix;
using sycl::sub_group;
using sycl::ext::oneapi::bfloat16;

static sycl::queue q;

template <class T> T *filled(int count, int step, int modulus) {
  T *values = sycl::malloc_shared<T>(count, q);
  for (int i = 0; i < count; i++) values[i] = T(i * step % modulus - modulus / 2);
  return values;
}

template <class T> auto global(T *p) {
  return sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::no>(p);
}

// Two tiles of C = A * B + C, in an array, with no sub-group size asked for.
template <class T, class Stored, class Sum, int M, int K, layout Right> void product() {
  constexpr int N = 16, PACKED = 4 / sizeof(Stored);
  Stored *a = filled<Stored>(2 * M * K, 5, 7), *b = filled<Stored>(K * N, 3, 11);
  Sum *c = filled<Sum>(2 * M * N, 1, 13), *d = filled<Sum>(2 * M * N, 0, 1);
  q.parallel_for(sycl::nd_range<1>(16, 16), [=](sycl::nd_item<1> it) {
     sub_group sg = it.get_sub_group();
     joint_matrix<sub_group, T, use::a, M, K, layout::row_major> left;
     joint_matrix<sub_group, T, use::b, K, N, Right> right;
     joint_matrix<sub_group, Sum, use::accumulator, M, N> sums[2];
     joint_matrix_load(sg, right, global(b), Right == layout::col_major ? K : Right == layout::row_major ? N : N * PACKED);
     for (int tile = 0; tile < 2; tile++) {
       joint_matrix_load(sg, sums[tile], global(c + tile * M * N), N, layout::row_major);
       joint_matrix_load(sg, left, global(a + tile * M * K), K);
       joint_matrix_mad(sg, sums[tile], left, right, sums[tile]);
     }
     intel::joint_matrix_apply(sg, sums[1], [](Sum &x, size_t row, size_t column) { x += row * 100 + column; });
     for (int tile = 0; tile < 2; tile++) joint_matrix_store(sg, sums[tile], global(d + tile * M), 2 * M, layout::col_major);
   }).wait();
  for (int row = 0; row < 2 * M; row++)
    for (int n = 0; n < N; n++) {
      int want = c[row * N + n] + (row < M ? 0 : (row - M) * 100 + n);
      for (int k = 0; k < K; k++) {
        int at = Right == layout::col_major ? n * K + k : Right == layout::row_major ? k * N + n : (k / PACKED * N + n) * PACKED + k % PACKED;
        want += int(a[row * K + k]) * int(b[at]);
      }
      CHECK(d[n * 2 * M + row] == want);
    }
}

// A tile that hangs over two edges of a matrix of 5 by 20.
void edges() {
  float *in = filled<float>(100, 1, 17), *seen = filled<float>(128, 1, 3), *out = filled<float>(100, 0, 1);
  q.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(32)]] {
     sub_group sg = it.get_sub_group();
     joint_matrix<sub_group, float, use::accumulator, 8, 16> tile;
     joint_matrix_prefetch<8, 16>(sg, in, 20, layout::row_major, sycl::ext::oneapi::experimental::properties{sycl::ext::oneapi::experimental::prefetch_hint_L1});
     intel::joint_matrix_load_checked(sg, tile, global(in), 20, layout::row_major, 5, 20, 2, 8);
     joint_matrix_store(sg, tile, global(seen), 16, layout::row_major);
     joint_matrix_fill(sg, tile, 7);
     intel::joint_matrix_store_checked(sg, tile, global(out), 20, layout::row_major, 5, 20, 2, 8);
   }).wait();
  for (int i = 0; i < 128; i++) CHECK(seen[i] == (i / 16 < 3 && i % 16 < 12 ? in[(2 + i / 16) * 20 + 8 + i % 16] : 0));
  for (int i = 0; i < 100; i++) CHECK(out[i] == (i / 20 >= 2 && i % 20 >= 8 ? 7 : 0));
}

// These are structures, so the compiler passes them by address.
template <class T> void fill() {
  T *out = filled<T>(128, 0, 1);
  q.parallel_for(sycl::nd_range<1>(16, 16), [=](sycl::nd_item<1> it) {
     sub_group sg = it.get_sub_group();
     joint_matrix<sub_group, T, use::a, 8, 16, layout::row_major> tile;
     joint_matrix_fill(sg, tile, T(2.5f));
     joint_matrix_apply(sg, tile, [](T &x) { x += T(1); });
     intel::joint_matrix_store(sg, tile, global(out), 16);
   }).wait();
  for (int i = 0; i < 128; i++) CHECK(float(out[i]) == 3.5f);
}

int main() {
  product<int8_t, int8_t, int, 8, 32, layout::ext_intel_packed>();
  product<bfloat16, bfloat16, float, 16, 16, layout::col_major>();
  product<sycl::half, sycl::half, float, 1, 16, layout::ext_intel_packed>();
  product<precision::tf32, float, float, 8, 8, layout::row_major>();
  edges(), fill<bfloat16>(), fill<sycl::half>();
  return verdict();
}
