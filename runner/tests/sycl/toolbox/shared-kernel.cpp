// A valid program: two source files use the same kernel template, as they would from a header.
#include <sycl/detail/core.hpp>
#include <sycl/usm.hpp>

#include <cstdio>

template <class T> void add(sycl::queue &q, T *p, T x) { q.single_task([=] { *p += x; }).wait(); }

void second(sycl::queue &q, int *p);
#if PART == 2
void second(sycl::queue &q, int *p) { add(q, p, 2); }
#else
int main() {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(1, q);
  *p = 0;
  add(q, p, 1), second(q, p);
  bool ok = *p == 3;
  sycl::free(p, q);
  return std::puts(ok ? "PASS" : "FAIL: wrong value"), !ok;
}
#endif
