// oneDPL's algorithms on the GPU, checked against the standard library.
#define ONEDPL_USE_TBB_BACKEND 0
#define ONEDPL_USE_OPENMP_BACKEND 0
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/numeric>
#include <cstdio>
#include <numeric>
int main(int argc, char **argv) {
  std::string c = argv[1];
  if (c == "list") return puts("reduce\nscan\nsort\nmerge-sort\ncopy-if\nfind\nminmax"), 0;
  size_t n = argc > 2 ? atol(argv[2]) : 100000;
  sycl::queue q{sycl::gpu_selector_v};
  auto gpu = oneapi::dpl::execution::make_device_policy(q);
  unsigned *a = sycl::malloc_shared<unsigned>(n, q), *b = sycl::malloc_shared<unsigned>(n, q);
  std::vector<unsigned> h(n), w(n);
  for (size_t i = 0; i < n; i++) a[i] = h[i] = unsigned(i * 2654435761u) >> 7;
  auto odd = [](unsigned x) { return (x & 1) != 0; };
  auto down = [](unsigned x, unsigned y) { return x > y; };
  bool ok = false;
  if (c == "reduce") ok = std::reduce(gpu, a, a + n) == std::reduce(h.begin(), h.end());
  if (c == "scan") {
    std::inclusive_scan(gpu, a, a + n, b), std::partial_sum(h.begin(), h.end(), w.begin());
    ok = std::equal(w.begin(), w.end(), b);
  }
  if (c == "sort") std::sort(gpu, a, a + n), std::sort(h.begin(), h.end()), ok = std::equal(h.begin(), h.end(), a);
  if (c == "merge-sort")
    std::sort(gpu, a, a + n, down), std::sort(h.begin(), h.end(), down), ok = std::equal(h.begin(), h.end(), a);
  if (c == "copy-if") {
    auto end = std::copy_if(gpu, a, a + n, b, odd);
    ok = std::equal(b, end, w.begin(), std::copy_if(h.begin(), h.end(), w.begin(), odd));
  }
  if (c == "find") ok = std::find(gpu, a, a + n, h[n / 2]) - a == std::find(h.begin(), h.end(), h[n / 2]) - h.begin();
  if (c == "minmax") ok = *std::minmax_element(gpu, a, a + n).second == *std::max_element(h.begin(), h.end());
  return puts(ok ? "PASS" : "FAIL"), !ok;
}
