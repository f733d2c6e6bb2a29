// ESIMD's messages, barriers and arithmetic, each compared with plain C++ on the host.
#include <sycl/sycl.hpp>
#include <sycl/ext/intel/esimd.hpp>
#include <algorithm>
#include <cmath>
#include "check.hpp"

namespace es = sycl::ext::intel::esimd;
namespace ex = sycl::ext::intel::experimental::esimd;
using es::simd;
using sycl::ext::oneapi::bfloat16;

static sycl::queue q;

template <class T> T *filled(int count, int step = 0, int modulus = 101, int least = 0) {
  T *values = sycl::malloc_shared<T>(count, q);
  for (int i = 0; i < count; i++) values[i] = T(i * step % modulus + least);
  return values;
}

ESIMD_PRIVATE ESIMD_REGISTER(256) simd<int, 256> table;

void regions() {
  int *in = filled<int>(256, 7), *out = filled<int>(2 * 256);
  q.parallel_for(sycl::nd_range<1>(2, 2), [=](sycl::nd_item<1> it) SYCL_ESIMD_KERNEL {
     int id = it.get_global_id(0);
     table = simd<int, 256>(in);
     for (int row = 0; row < in[1] + id; row++) table.select<32, 2>(row * 16) += row;
     simd<int, 256> copy = table;
     simd<uint16_t, 256> backwards(255, -1);
     copy.merge(copy.iselect(backwards), copy > 50);
     copy.copy_to(out + 256 * id);
   }).wait();
  for (int id = 0; id < 2; id++) {
    std::vector<int> want(in, in + 256);
    for (int row = 0; row < 7 + id; row++)
      for (int i = 0; i < 32; i++) want[row * 16 + 2 * i] += row;
    for (int i = 0; i < 256; i++) CHECK(out[256 * id + i] == (want[i] > 50 ? want[255 - i] : want[i]));
  }
}

template <class T> void gathers() {
  T *in = filled<T>(128, 3), *out = filled<T>(128);
  q.single_task([=]() SYCL_ESIMD_KERNEL {
     simd<unsigned, 32> lane(0, 1), offsets = lane * unsigned(3 * sizeof(T));
     simd<T, 32> some = es::gather<T, 32>(in, offsets, (lane & 1) == 0, simd<T, 32>(T(9)));
     es::scatter<T, 32>(out, offsets, some + es::gather<T, 32>(in + 1, offsets), lane != 5);
   }).wait();
  for (int i = 0; i < 128; i++)
    CHECK(out[i] == (i % 3 || i >= 96 || i == 15 ? 0 : T((i / 3 % 2 ? 9 : in[i]) + in[i + 1])));
}

void channels() {
  int *in = filled<int>(32, 5), *out = filled<int>(32);
  q.single_task([=]() SYCL_ESIMD_KERNEL {
     simd<unsigned, 8> pixels(0, 16);
     es::gather_rgba<es::rgba_channel_mask::AG>(in, pixels).copy_to(out);
     es::gather<int, 16, 2>(in, pixels).copy_to(out + 16);
   }).wait();
  for (int i = 0; i < 16; i++) CHECK(out[i] == in[i % 8 * 4 + 1 + i / 8 * 2] && out[16 + i] == in[i % 8 * 4 + i / 8]);
}

void tiles() {
  constexpr int W = 32, H = 6, P = W * 2 - 1;
  short *in = filled<short>(W * H, 1, 999, 1), *out = filled<short>(W * H), *seen = filled<short>(256);
  q.single_task([=]() SYCL_ESIMD_KERNEL {
     es::load_2d<short, 16, 4, 1, false, true>(in, P, H - 1, P, 24, 3).copy_to(seen);
     es::load_2d<int, 4, 8, 1, true>((int *)in, P, H - 1, P, 2, -1).copy_to((int *)seen + 32);
     ex::config_2d_mem_access<short, 8, 4, 2> surface(in, P, H - 1, P, 4, 1);
     ex::lsc_load_2d<short, 8, 4, 2>(surface).copy_to(seen + 128);
     es::store_2d<short, 8, 4>(out, P, H - 1, P, 28, 4, simd<short, 32>(1, 1));
   }).wait();
  auto at = [&](int x, int y) { return x < W && y >= 0 && y < H ? in[y * W + x] : 0; };
  for (int i = 0; i < 64; i++) {
    CHECK(seen[i] == at(24 + i / 2 % 16, 3 + i / 32 * 2 + i % 2));
    CHECK(seen[64 + i] == at(4 + i / 16 * 2 + i % 2, i / 2 % 8 - 1));
    CHECK(seen[128 + i] == at(4 + i / 32 * 8 + i % 8, 1 + i / 8 % 4));
  }
  for (int i = 0; i < W * H; i++) CHECK(out[i] == (i % W >= 28 && i / W >= 4 ? (i / W - 4) * 8 + i % W - 27 : 0));
}

void local_memory() {
  int *out = filled<int>(2 * 64);
  q.parallel_for(sycl::nd_range<1>(4, 4), [=](sycl::nd_item<1> it) SYCL_ESIMD_KERNEL {
     es::slm_init<256>();
     int id = it.get_local_id(0);
     es::slm_block_store(id * 64, simd<int, 16>(id * 16, 1));
     es::barrier();
     es::slm_gather<int, 16>(simd<unsigned, 16>(id * 4, 16)).copy_to(out + id * 16);
   }).wait();
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<int> tile(64, h);
     h.parallel_for(sycl::nd_range<1>(4, 4), [=](sycl::nd_item<1> it) SYCL_ESIMD_KERNEL {
       es::named_barrier_init<2>();
       // Two pairs meet apart, and in each the first waits for the second.
       int id = it.get_local_id(0), produces = id % 2;
       if (produces) es::block_store(tile, id / 2 * 128, simd<int, 32>(id * 100, 1));
       es::named_barrier_signal(id / 2, produces ? 1 : 2, 1, 1);
       if (produces) return;
       es::named_barrier_wait(id / 2);
       es::block_load<int, 32>(tile, id / 2 * 128).copy_to(out + 64 + id * 16);
     });
   }).wait();
  for (int i = 0; i < 64; i++) CHECK(out[i] == i % 16 * 4 + i / 16 && out[64 + i] == (i / 32 * 2 + 1) * 100 + i % 32);
}

void atomics() {
  unsigned *counts = filled<unsigned>(4), *cells = filled<unsigned>(8, 1);
  float *sums = filled<float>(8), *reals = filled<float>(8, 1);
  q.parallel_for(sycl::nd_range<1>(6, 2), [=](sycl::nd_item<1> it) SYCL_ESIMD_KERNEL {
     simd<unsigned, 8> lane(0, 1);
     es::atomic_update<es::atomic_op::add, unsigned, 8>(counts, lane % 4 * 4, lane, lane != 0);
     es::atomic_update<es::atomic_op::fsub, float, 8>(sums, lane * 4, simd<float, 8>(0, 1));
     es::atomic_update<es::atomic_op::cmpxchg, unsigned, 8>(cells, lane * 4, lane + 10, simd<unsigned, 8>(3));
     es::atomic_update<es::atomic_op::fcmpxchg, float, 8>(reals, lane * 4, simd<float, 8>(20), simd<float, 8>(5));
   }).wait();
  for (int i = 0; i < 8; i++) {
    CHECK(counts[i % 4] == 6 * (2 * (i % 4) + 4u) && sums[i] == -6.f * i);
    CHECK(cells[i] == (i == 3 ? 13u : i) && reals[i] == (i == 5 ? 20 : i));
  }
}

// The right factor has the neighbours of a column side by side.
template <class T, class Sum> void products() {
  constexpr int M = 4, N = 16, PACKED = 4 / sizeof(T), K = 8 * PACKED;
  T *a = filled<T>(M * K, 5, 7, -3), *b = filled<T>(K * N, 3, 11, -5);
  Sum *c = filled<Sum>(2 * M * N);
  q.single_task([=]() SYCL_ESIMD_KERNEL {
     simd<T, M * K> left(a);
     simd<T, K * N> right(b);
     es::xmx::dpas<8, M, Sum>(right, left).copy_to(c);
     es::xmx::dpas<8, M, Sum>(simd<Sum, M * N>(0, 1), right, left).copy_to(c + M * N);
   }).wait();
  for (int i = 0; i < M * N; i++) {
    int want = 0;
    for (int k = 0; k < K; k++) want += int(a[i / N * K + k]) * int(b[(k / PACKED * N + i % N) * PACKED + k % PACKED]);
    CHECK(c[i] == want && c[M * N + i] == want + i);
  }
}

void arithmetic() {
  int *in = filled<int>(32, 37, 601, -300), *out = filled<int>(8 * 32);
  q.single_task([=]() SYCL_ESIMD_KERNEL {
     simd<int, 32> x(in);
     simd<unsigned, 32> bits = x, count(3);
     simd<int, 32> results[] = {
         es::saturate<uint8_t>(x),
         es::shl<uint8_t>(bits & 255, 1, es::saturation_on_tag{}),
         es::fbh(x),
         es::ror<unsigned>(bits, count),
         es::bfn<(es::bfn_t::x & es::bfn_t::y) ^ es::bfn_t::z>(x, simd<int, 32>(0x55), x + 1),
         es::dp4a<int>(x, x, simd<int, 32>(0x02ff)),
         es::rndd<int>(es::sqrt_ieee(simd<float, 32>(es::abs(x)))),
         int(es::pack_mask(x < 0)) ^ es::hmax<int>(x),
     };
     for (int row = 0; row < 8; row++) results[row].copy_to(out + 32 * row);
   }).wait();
  unsigned signs = 0;
  for (int i = 0; i < 32; i++) signs |= unsigned(in[i] < 0) << i;
  for (int i = 0; i < 32; i++) {
    int x = in[i], unlike = x < 0 ? ~x : x;
    int want[] = {
        std::clamp(x, 0, 255),
        std::min(2 * (x & 255), 255),
        unlike ? __builtin_clz(unlike) : -1,
        int(unsigned(x) >> 3 | unsigned(x) << 29),
        (x & 0x55) ^ (x + 1),
        x - int8_t(x) + 2 * int8_t(x >> 8),
        int(std::sqrt(std::abs(x) + .5)),
        int(signs) ^ *std::max_element(in, in + 32),
    };
    for (int row = 0; row < 8; row++) CHECK(out[32 * row + i] == want[row]);
  }
}

// A block hangs over two edges when it is read, and over the other two when it is written.
void media() {
  if (!q.get_device().has(sycl::aspect::ext_intel_legacy_image)) return;
  int in[6][8], out[6][8] = {};
  for (int i = 0; i < 48; i++) in[i / 8][i % 8] = 1000 * i + 1;
  {
    auto order = sycl::image_channel_order::r;
    auto type = sycl::image_channel_type::signed_int32;
    sycl::image<2> from(in, order, type, {8, 6}), to(out, order, type, {8, 6});
    q.submit([&](sycl::handler &h) {
      auto source = from.get_access<sycl::int4, sycl::access::mode::read>(h);
      auto target = to.get_access<sycl::int4, sycl::access::mode::write>(h);
      h.single_task([=]() SYCL_ESIMD_KERNEL {
        es::media_block_store<int, 4, 4>(target, 5 * 4, 3, es::media_block_load<int, 4, 4>(source, -4, -1));
      });
    });
  }
  for (int y = 0; y < 6; y++)
    for (int x = 0; x < 8; x++)
      CHECK(out[y][x] == (y < 3 || x < 5 ? 0 : in[std::max(y - 4, 0)][std::max(x - 6, 0)]));
}

int main() {
  regions();
  gathers<uint8_t>(), gathers<short>(), gathers<double>();
  channels(), tiles(), media(), local_memory(), atomics();
  products<int8_t, int>(), products<bfloat16, float>();
  arithmetic();
  return verdict();
}
