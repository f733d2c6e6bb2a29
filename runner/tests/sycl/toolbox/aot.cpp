// A program compiled ahead of time for the CPU alone cannot run on a GPU; its twin also carries SPIR-V.
#include <sycl/detail/core.hpp>
#include <sycl/usm.hpp>

#include <cstdio>

int main() try {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(1, q);
  q.single_task<class Store>([=] { *p = 8; }).wait();
  bool ok = *p == 8;
  sycl::free(p, q);
  return std::puts(ok ? "PASS" : "FAIL: wrong value"), !ok;
} catch (const sycl::exception &e) {
  return std::printf("FAIL: exception: %s\n", e.what()), 1;
}
