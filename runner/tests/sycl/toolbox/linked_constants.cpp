// A kernel and a shared library's device function have specialization constants of the same id.
// Only the kernel's is set.
#include <sycl/sycl.hpp>

SYCL_EXTERNAL int scaled(int value, sycl::kernel_handler &k);

#ifdef LIBRARY
constexpr sycl::specialization_id<int> factor(3);

int scaled(int value, sycl::kernel_handler &k) {
  return value * k.get_specialization_constant<factor>();
}
#else
#include <cstdio>

constexpr sycl::specialization_id<int> start(1);

int main() {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(256, q);
  q.submit([&](sycl::handler &h) {
     h.set_specialization_constant<start>(5);
     h.parallel_for(256, [=](sycl::item<1> i, sycl::kernel_handler k) {
       p[i] = scaled(k.get_specialization_constant<start>() + i, k);
     });
   }).wait();
  bool ok = p[0] == 15 && p[255] == 780;
  sycl::free(p, q);
  return std::puts(ok ? "PASS" : "FAIL"), !ok;
}
#endif
