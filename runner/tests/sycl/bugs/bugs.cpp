// Commits the bug that its argument names. Like much real code it ignores errors and exits 0.
#include <sycl/sycl.hpp>

#include <cassert>
#include <cstdio>
#include <string>

constexpr size_t n = 100;

class WritePastEnd;
class ReadBeforeStart;
class UseAfterFree;
class SkippedBarrier;
class NullPointer;
class LocalOverrun;
class FailedAssert;
class Endless;
class BufferOverrun;
class Sound;

void commit(const std::string &bug, sycl::queue &q, int *data) {
  sycl::nd_range<1> one_group(64, 64);
  if (bug == "write-past-end") {
    q.parallel_for<WritePastEnd>(1 << 20, [=](size_t i) { data[i] = 1; });
  } else if (bug == "read-before-start") {
    q.parallel_for<ReadBeforeStart>(n, [=](sycl::id<1> i) { data[i] += data[int(i) - 1]; });
  } else if (bug == "use-after-free") {
    int *gone = sycl::malloc_device<int>(n, q);
    sycl::free(gone, q);
    q.parallel_for<UseAfterFree>(n, [=](size_t i) { data[i] = gone[i]; });
  } else if (bug == "skipped-barrier") {
    q.parallel_for<SkippedBarrier>(one_group, [=](sycl::nd_item<1> item) {
      if (item.get_local_id(0) < 32) sycl::group_barrier(item.get_group());
      data[item.get_local_id(0)] = 1;
    });
  } else if (bug == "null-pointer") {
    int *missing = nullptr;
    q.single_task<NullPointer>([=] { *data = *missing; });
  } else if (bug == "local-overrun") {
    q.submit([&](sycl::handler &h) {
      sycl::local_accessor<int> scratch(63, h);
      h.parallel_for<LocalOverrun>(one_group, [=](sycl::nd_item<1> item) {
        scratch[item.get_local_id(0)] = 1;
        sycl::group_barrier(item.get_group());
        data[item.get_local_id(0)] = scratch[0];
      });
    });
  } else if (bug == "failed-assert") {
    q.parallel_for<FailedAssert>(n, [=](size_t i) { assert(i != 42); });
  } else if (bug == "endless") {
    q.single_task<Endless>([=] {
      while (!*(volatile int *)data) {}
    });
  } else if (bug == "copy-overrun") {
    static int source[n + 1];
    q.copy(source, data, n + 1);
  } else if (bug == "buffer-overrun") {
    int host[n] = {};
    sycl::buffer<int> buffer(host, n);
    q.submit([&](sycl::handler &h) {
      sycl::accessor out(buffer, h);
      h.parallel_for<BufferOverrun>(n, [=](size_t i) { out[i + 1] = 1; });
    });
  } else {
    q.parallel_for<Sound>(n, [=](size_t i) { data[i] = 1; });
  }
}

int main(int, char **argv) {
  sycl::queue q;
  int *data = sycl::malloc_device<int>(n, q);
  q.memset(data, 0, n * sizeof(int)).wait();
  try {
    commit(argv[1], q, data);
    q.wait_and_throw();
  } catch (const sycl::exception &error) {
    std::printf("caught: %s\n", error.what());
  }
  sycl::free(data, q);
  std::puts("survived");
}
