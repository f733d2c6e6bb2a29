// Uses memory as its first argument says: rightly, or with the bug if the second is `bad`.
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

namespace ex = sycl::ext::oneapi::experimental;

int main(int, char **argv) {
  std::string name = argv[1];
  bool bad = argv[2] == std::string("bad");
  sycl::queue q{sycl::property::queue::in_order{}};
  int *out = sycl::malloc_shared<int>(1, q), got = 0;
  int *result = sycl::malloc_device<int>(1, q);  // leak
  q.single_task([=] { *result = 77; }).wait();

  if (name == "async-free") {
    int *brief = static_cast<int *>(ex::async_malloc(q, sycl::usm::alloc::device, 4096));
    q.parallel_for(1024, [=](sycl::id<1> i) { brief[i] = i; });
    q.single_task([=] { *out = brief[77]; });
    ex::async_free(q, brief);
    q.wait();
    got = *out;
  } else if (name == "virtual") {
    size_t page = ex::get_mem_granularity(q.get_device(), q.get_context());
    uintptr_t range = ex::reserve_virtual_mem(page, q.get_context());
    ex::physical_mem memory(q, page);
    int *mapped = static_cast<int *>(memory.map(range, page, ex::address_access_mode::read_write));
    q.single_task([=] { mapped[9] = *result; });
    q.copy(mapped + 9, &got, 1).wait();
    ex::unmap(mapped, page, q.get_context());
    ex::free_virtual_mem(range, page, q.get_context());
  } else if (name == "host" && bad) {
    got = *result;  // host
  } else if (name == "leak-host") {
    int *pinned = sycl::malloc_host<int>(2, q);  // leak-host
    q.copy(result, pinned, 1).wait();
    got = *pinned;
  } else {
    q.copy(result, &got, 1).wait();
  }
  sycl::free(out, q);
  if (name != "leak" || !bad) sycl::free(result, q);
  std::puts(got == 77 ? "PASS" : "FAIL");
}
