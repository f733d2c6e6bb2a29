// Allocates, builds and launches, and prints which error path it took, if any.
#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  const char *stage = "queue";
  try {
    sycl::queue q{[](sycl::exception_list errors) {
      for (auto &error : errors) std::rethrow_exception(error);
    }};
    stage = "allocation";
    int *p = sycl::malloc_shared<int>(1, q);
    if (!p) {
      std::puts("null pointer");
      return 0;
    }
    stage = "kernel";
    q.single_task([=] { *p = 42; }).wait_and_throw();
    std::printf("result %d\n", *p);
    sycl::free(p, q);
  } catch (const sycl::exception &e) {
    std::printf("exception at the %s: %s\n", stage, e.what());
  }
}
