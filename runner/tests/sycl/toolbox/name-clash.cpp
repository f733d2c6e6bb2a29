// Two source files give different kernels one name, so one of them runs in the other's place.
#include <sycl/detail/core.hpp>
#include <sycl/usm.hpp>

#include <cstdio>
#include <string>

class Update;
#if PART == 2
void scale(sycl::queue &q, int *p, bool bad) {
  if (bad) q.single_task<Update>([=] { *p *= 10; }).wait();
  else q.single_task<class Scale>([=] { *p *= 10; }).wait();
}
#else
void scale(sycl::queue &q, int *p, bool bad);
int main(int argc, char **argv) {
  if (argc < 3) return std::puts("name-clash"), 0;
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(1, q);
  *p = 1;
  q.single_task<Update>([=] { *p += 3; }).wait();
  scale(q, p, argv[2] == std::string("bad"));
  bool ok = *p == 40;
  ok ? std::puts("PASS") : std::printf("FAIL: wrong value %d\n", *p);
  sycl::free(p, q);
  return !ok;
}
#endif
