// Kernels as SYCL programs write them, on the default device.
// usage: sycl RUNS SIZE     prints "name seconds checksum" per kernel; SIZE is a power of two from 32
#include <sycl/sycl.hpp>

#include <chrono>
#include <complex>
#include <cstdio>

static double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

int main(int argc, char **argv) {
  if (argc != 3) return std::fputs("usage: sycl RUNS SIZE\n", stderr), 2;
  const size_t side = std::atoi(argv[2]), count = side * side;
  sycl::queue queue{sycl::property::queue::in_order()};
  float *in = sycl::malloc_shared<float>(count, queue), *out = sycl::malloc_shared<float>(count, queue);
  for (size_t i = 0; i < count; i++) in[i] = i * 7 % 13;

  double start = now();
  queue.single_task([=] { out[0] = 1; }).wait();
  std::printf("cold %.6f 0\n", now() - start);

  auto time = [&](const char *name, auto submit) {
    double best = 1e9, sum = 0;
    for (int run = 0; run < std::atoi(argv[1]); run++) {
      std::fill_n(out, count, 0);
      start = now();
      submit().wait_and_throw();
      best = std::min(best, now() - start);
    }
    for (size_t i = 0; i < count; i++) sum += (i % 5 + 1.0) * out[i];
    std::printf("%s %.6f %.9g\n", name, best, sum);
  };

  time("dot", [&] {
    return queue.parallel_for(sycl::range(count), sycl::reduction(out, sycl::plus<>()),
                              [=](sycl::id<1> i, auto &sum) { sum += in[i] * in[count - 1 - i] / 64; });
  });

  sycl::buffer<float, 2> grid(static_cast<const float *>(in), {side, side});
  time("jacobi", [&] {
    return queue.submit([&](sycl::handler &handler) {
      sycl::accessor old(grid, handler, sycl::read_only);
      handler.parallel_for(sycl::range(side - 2, side - 2), [=](sycl::id<2> at) {
        size_t y = at[0] + 1, x = at[1] + 1;
        out[y * side + x] = (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1]) / 4;
      });
    });
  });

  time("tiled_product", [&] {
    const size_t n = side / 2, tile = 16;
    return queue.submit([&](sycl::handler &handler) {
      sycl::local_accessor<float, 2> a({tile, tile}, handler), b({tile, tile}, handler);
      handler.parallel_for(sycl::nd_range<2>({n, n}, {tile, tile}), [=](sycl::nd_item<2> item) {
        size_t row = item.get_global_id(0), column = item.get_global_id(1), y = item.get_local_id(0), x = item.get_local_id(1);
        float sum = 0;
        for (size_t first = 0; first < n; first += tile) {
          a[y][x] = in[row * n + first + x];
          b[y][x] = in[(first + y) * n + column];
          sycl::group_barrier(item.get_group());
          for (size_t k = 0; k < tile; k++) sum += a[y][k] * b[k][x];
          sycl::group_barrier(item.get_group());
        }
        out[row * n + column] = sum;
      });
    });
  });

  time("softmax", [&] {
    return queue.parallel_for(sycl::nd_range<1>(count, 128), [=](sycl::nd_item<1> item) {
      float x = in[item.get_global_id(0)];
      float power = sycl::exp(x - sycl::reduce_over_group(item.get_group(), x, sycl::maximum<>()));
      out[item.get_global_id(0)] = power / sycl::reduce_over_group(item.get_group(), power, sycl::plus<>());
    });
  });

  time("compact", [&] {
    return queue.parallel_for(sycl::nd_range<1>(count, 64), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
      auto lanes = item.get_sub_group();
      size_t i = item.get_global_id(0);
      int keep = in[i] > 5, before = sycl::exclusive_scan_over_group(lanes, keep, sycl::plus<>());
      if (keep) out[i - lanes.get_local_linear_id() + before] = in[i];
    });
  });

  time("scatter_add", [&] {
    return queue.parallel_for(sycl::range(count), [=](sycl::id<1> i) {
      sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device> bin(out[i * 40503 % (count / 16)]);
      bin += in[i];
    });
  });

  time("polynomial", [&] {
    return queue.parallel_for(sycl::range(count), [=](sycl::id<1> i) {
      std::complex<float> z(in[i] / 16, 0.5f), value = 0;
      for (int k = 0; k < 16; k++) value = value * z + in[k];
      out[i] = std::norm(value);
    });
  });

  sycl::free(in, queue), sycl::free(out, queue);
}
