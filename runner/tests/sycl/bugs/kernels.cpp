// Bugs inside kernels that take a form of their own in SYCL. Usage: kernels CASE good|bad
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

int main(int, char **argv) {
  std::string name = argv[1];
  bool bad = argv[2] == std::string("bad");
  sycl::queue q;
  float *data = sycl::malloc_shared<float>(512, q);
  q.fill(data, 1.f, 512).wait();

  if (name == "vector-copy") {
    auto *from = reinterpret_cast<sycl::float4 *>(data + (bad ? 1 : 4)), *to = reinterpret_cast<sycl::float4 *>(data + 256);
    q.parallel_for(32, [=](sycl::id<1> i) { to[i] = from[i]; }).wait();
  } else if (name == "shuffle") {
    q.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
      size_t i = item.get_global_id(0);
      if (bad && i >= 50) return;
      float sum = i < 50 ? data[i] : 0;
      for (int distance = 16; distance; distance /= 2) sum += sycl::shift_group_left(item.get_sub_group(), sum, distance);
      if (item.get_sub_group().leader()) data[256 + i] = sum;
    }).wait();
  }
  sycl::free(data, q);
  std::puts("PASS");
}
