// The usual two-level sum of a work-group: a sub-group operation follows nested branches.
#include <sycl/sycl.hpp>
#include <cstdio>

template <bool HasElse> bool sums(sycl::queue &queue) {
  constexpr int items = 64;
  int *data = sycl::malloc_shared<int>(items + 1, queue);
  for (int i = 0; i <= items; i++) data[i] = i < items;
  queue.submit([&](sycl::handler &handler) {
    sycl::local_accessor<int> partial(32, handler);
    handler.parallel_for(sycl::nd_range<1>(items, items), [=](sycl::nd_item<1> item) {
      auto sub = item.get_sub_group();
      unsigned group = sub.get_group_linear_id(), lane = sub.get_local_linear_id();
      int sum = sycl::reduce_over_group(sub, data[item.get_global_id(0)], sycl::plus<>());
      if (lane == 0) partial[group] = sum;
      sycl::group_barrier(item.get_group());
      if (group == 0) {
        if constexpr (HasElse) {
          if (lane < sub.get_group_linear_range()) sum = partial[lane];
          else sum = data[lane] - 1;
        } else {
          sum = lane < sub.get_group_linear_range() ? partial[lane] : 0;
        }
        sum = sycl::reduce_over_group(sub, sum, sycl::plus<>());
        if (lane == 0) data[items] = sum;
      }
    });
  }).wait();
  if (data[items] != items) std::printf("FAIL: the sum with%s `else` is %d, not %d\n", HasElse ? "" : "out", data[items], items);
  return data[items] == items;
}

int main() {
  sycl::queue queue;
  if (!(sums<true>(queue) & sums<false>(queue))) return 1;
  std::puts("PASS");
}
