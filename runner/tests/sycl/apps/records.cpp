// A small analytics engine: filter by scan, sort, a lock-free hash table, and a user-defined
// reduction. It leans on group and sub-group algorithms, 64-bit atomics and private arrays.
#include <sycl/sycl.hpp>

#include "check.hpp"

#include <algorithm>
#include <map>
#include <vector>

constexpr size_t n = 1024, group_size = 128, slots = 61;

struct Sale {
  uint16_t shop;
  int8_t discount;
  int64_t cents;
};

struct Dearest {
  int64_t cents;
  size_t row;
};

template <class T>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

size_t filter(sycl::queue &q, const Sale *sales, int64_t *kept) {
  unsigned *places = sycl::malloc_shared<unsigned>(2 * n, q), *wanted = places + n;
  q.parallel_for(n, [=](size_t i) { wanted[i] = sales[i].discount < 0; });
  q.parallel_for(sycl::nd_range<1>(group_size, group_size), [=](sycl::nd_item<1> item) {
    sycl::joint_exclusive_scan(item.get_group(), wanted, wanted + n, places, sycl::plus<>());
  });
  q.fill(kept, INT64_MAX, n);
  q.parallel_for(n, [=](size_t i) {
     if (wanted[i]) kept[places[i]] = sales[i].cents;
   }).wait();
  size_t count = places[n - 1] + wanted[n - 1];
  sycl::free(places, q);
  return count;
}

void bitonic_sort(sycl::queue &q, int64_t *keys) {
  for (size_t run = 2; run <= n; run *= 2)
    for (size_t stride = run / 2; stride > 0; stride /= 2)
      q.parallel_for(sycl::nd_range<1>(n, group_size), [=](sycl::nd_item<1> item) {
        size_t i = item.get_global_id(0);
        bool keep_lower = !(i & run) == !(i & stride);
        auto lanes = item.get_sub_group();
        if (stride < lanes.get_local_linear_range()) {
          int64_t own = keys[i], other = sycl::permute_group_by_xor(lanes, own, stride);
          keys[i] = keep_lower ? sycl::min(own, other) : sycl::max(own, other);
        } else if (!(i & stride) && (keys[i] > keys[i ^ stride]) == keep_lower) {
          std::swap(keys[i], keys[i ^ stride]);
        }
      });
}

void group_by_shop(sycl::queue &q, const Sale *sales) {
  int *shops = sycl::malloc_shared<int>(slots, q);
  int64_t *sums = sycl::malloc_shared<int64_t>(slots, q);
  q.memset(shops, -1, slots * sizeof(int));
  q.memset(sums, 0, slots * sizeof(int64_t));
  q.parallel_for(n, [=](size_t i) {
     for (size_t slot = sales[i].shop * 2654435761u % slots;; slot = (slot + 1) % slots) {
       int owner = -1;
       if (Atomic<int>(shops[slot]).compare_exchange_strong(owner, sales[i].shop) ||
           owner == sales[i].shop) {
         Atomic<int64_t>{sums[slot]} += sales[i].cents;
         return;
       }
     }
   }).wait();
  std::map<int, int64_t> expected, found;
  for (size_t i = 0; i < n; ++i) expected[sales[i].shop] += sales[i].cents;
  for (size_t slot = 0; slot < slots; ++slot)
    if (shops[slot] >= 0) found[shops[slot]] = sums[slot];
  CHECK(found == expected);
  sycl::free(shops, q);
  sycl::free(sums, q);
}

int distinct_digits(int64_t number) {
  char seen[10] = {};
  for (; number; number /= 10) seen[number % 10] = 1;
  return std::count(seen, seen + 10, 1);
}

void summarise(sycl::queue &q, const Sale *sales) {
  auto dearer = [](Dearest a, Dearest b) { return a.cents > b.cents ? a : b; };
  Dearest *top = sycl::malloc_shared<Dearest>(1, q);
  int *digits = sycl::malloc_shared<int>(1, q);
  *top = {}, *digits = 0;
  q.parallel_for(sycl::nd_range<1>(n, group_size), sycl::reduction(top, Dearest{}, dearer),
                 sycl::reduction(digits, sycl::plus<>()),
                 [=](sycl::nd_item<1> item, auto &best, auto &total) {
                   size_t row = item.get_global_id(0);
                   best.combine({sales[row].cents, row});
                   total += distinct_digits(sales[row].cents);
                 })
      .wait();
  int expected_digits = 0;
  for (size_t i = 0; i < n; ++i) {
    expected_digits += distinct_digits(sales[i].cents);
    CHECK(sales[i].cents <= sales[top->row].cents);
  }
  CHECK(*digits == expected_digits);
  sycl::free(top, q);
  sycl::free(digits, q);
}

int main() {
  sycl::queue q{sycl::gpu_selector_v, sycl::property::queue::in_order()};
  Sale *sales = sycl::malloc_shared<Sale>(n, q);
  std::vector<int64_t> expected;
  uint64_t state = 1;
  for (size_t i = 0; i < n; ++i) {
    state = state * 6364136223846793005 + 1442695040888963407;
    sales[i] = {uint16_t((state >> 33) % 40 * 1000), int8_t(state >> 56), int64_t(state >> 24)};
    if (sales[i].discount < 0) expected.push_back(sales[i].cents);
  }
  std::sort(expected.begin(), expected.end());

  int64_t *kept = sycl::malloc_device<int64_t>(n, q);
  std::vector<int64_t> sorted(filter(q, sales, kept));
  bitonic_sort(q, kept);
  q.copy(kept, sorted.data(), sorted.size()).wait();
  CHECK(sorted == expected);
  group_by_shop(q, sales);
  summarise(q, sales);
  sycl::free(kept, q);
  sycl::free(sales, q);
  return verdict();
}
