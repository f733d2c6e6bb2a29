// After a barrier on part of a sub-group, each member sees what the others wrote.
// DPC++ turns that barrier into a bare OpMemoryBarrier and counts on a sub-group running in step.
#include <sycl/sycl.hpp>
#include <cstdio>
namespace ex = sycl::ext::oneapi::experimental;
constexpr int N = 16;

// Each work-item publishes a number, then fetches that of work-item i ^ 2, which is in the same part.
template <class Part> bool swaps(sycl::queue &q, const char *name, Part part) {
  int *box = sycl::malloc_shared<int>(2 * N, q), *seen = box + N, wrong = 0;
  for (int i = 0; i < N; i++) box[i] = -1;
  q.parallel_for(sycl::nd_range<1>(N, N), [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(N)]] {
    int i = it.get_local_id(0);
    auto group = part(it.get_sub_group(), i);
    box[i] = 100 + i;
    sycl::group_barrier(group);
    seen[i] = box[i ^ 2];
  }).wait_and_throw();
  for (int i = 0; i < N; i++) wrong += seen[i] != 100 + (i ^ 2);
  if (wrong) printf("%s: %d of %d wrong\n", name, wrong, N);
  return !wrong;
}

int main() {
  sycl::queue q;
  bool ok = swaps(q, "fixed_size_group", [](auto sg, int) { return ex::get_fixed_size_group<4>(sg); });
  ok &= swaps(q, "ballot_group", [](auto sg, int i) { return ex::get_ballot_group(sg, i % 2); });
  ok &= swaps(q, "tangle_group", [](auto sg, int) { return ex::get_tangle_group(sg); });
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
