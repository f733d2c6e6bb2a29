// A streaming service: several threads with their own queues on every device, double buffering,
// a recorded graph, pitched copies, a kernel that awaits the host, and the usual start-up queries.
#include <sycl/sycl.hpp>

#include "check.hpp"

#include <atomic>
#include <numeric>
#include <thread>
#include <vector>

namespace oneapi = sycl::ext::oneapi::experimental;
constexpr size_t chunk = 1000;

long stream_squares(sycl::device device, int chunks) {
  sycl::queue q(device, sycl::property::queue::enable_profiling());
  int *staging = sycl::malloc_host<int>(2 * chunk, q);
  int *work = sycl::aligned_alloc_device<int>(4096, 2 * chunk, q);
  std::atomic<long> total = 0;
  sycl::event drained[2], computed;
  for (int turn = 0; turn < chunks; ++turn) {
    int *host = staging + turn % 2 * chunk, *data = work + turn % 2 * chunk;
    auto filled = q.submit([&](sycl::handler &h) {
      h.depends_on(drained[turn % 2]);
      h.host_task([=] { std::iota(host, host + chunk, turn * chunk); });
    });
    computed = q.parallel_for(chunk, q.copy(host, data, chunk, filled),
                              [=](size_t i) { data[i] *= data[i]; });
    auto fetched = q.copy(data, host, chunk, computed);
    drained[turn % 2] = q.submit([&](sycl::handler &h) {
      h.depends_on(fetched);
      h.host_task([=, &total] { total += std::accumulate(host, host + chunk, 0L); });
    });
  }
  q.wait_and_throw();
  using namespace sycl::info::event_profiling;
  bool timed = computed.get_profiling_info<command_start>() < computed.get_profiling_info<command_end>();
  sycl::free(staging, q);
  sycl::free(work, q);
  return timed ? total.load() : -1;
}

void replay_a_graph(sycl::queue &q) {
  int *data = sycl::malloc_device<int>(2 * chunk, q), *copy = data + chunk;
  q.fill(data, 1, chunk).wait();
  oneapi::command_graph graph(q);
  graph.begin_recording(q);
  q.copy(data, copy, chunk);
  q.parallel_for(chunk, [=](size_t i) { data[i] += copy[chunk - 1 - i]; });
  graph.end_recording();
  auto doubling = graph.finalize();
  for (int turn = 0; turn < 5; ++turn) q.ext_oneapi_graph(doubling);
  std::vector<int> result(chunk);
  q.copy(data, result.data(), chunk).wait();
  CHECK(result == std::vector<int>(chunk, 32));
  sycl::free(data, q);
}

void crop(sycl::queue &q) {
  struct Rgb { uint8_t r, g, b; };
  Rgb *frame = sycl::malloc_device<Rgb>(10 * 6, q);
  q.fill(frame, Rgb{1, 2, 3}, 10 * 6);
  q.fill(frame + 3 * 10, Rgb{4, 5, 6}, 10);
  Rgb window[2][4];
  q.ext_oneapi_copy2d(frame + 2 * 10 + 6, 10, &window[0][0], 4, 4, 2);
  q.ext_oneapi_submit_barrier().wait();
  CHECK(window[0][3].b == 3 && window[1][0].r == 4 && window[1][3].g == 5);
  sycl::free(frame, q);
}

// This ends only if submitting a kernel does not wait for it.
void hand_over(sycl::queue &q) {
  using Flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;
  int *mail = sycl::malloc_shared<int>(2, q);
  mail[0] = mail[1] = 0;
  auto done = q.single_task([=] {
    while (!Flag(mail[0]).load()) {}
    mail[1] = mail[0] + 1;
  });
  Flag(mail[0]).store(41);
  done.wait();
  CHECK(mail[1] == 42);
  sycl::free(mail, q);
}

void budget(sycl::queue &q) {
  namespace info = sycl::info::device;
  sycl::device device = q.get_device();
  CHECK(device.get_info<info::max_compute_units>() > 0);
  CHECK(device.has(sycl::aspect::ext_intel_legacy_image) ==
        (device.get_info<info::image2d_max_width>() > 0));
  CHECK(!sycl::malloc_device(2 * device.get_info<info::global_mem_size>(), q));
  CHECK(device.get_info<sycl::ext::intel::info::device::free_memory>() <=
        device.get_info<info::global_mem_size>());
}

int main() {
  constexpr long chunks = 6, n = chunks * chunk;
  auto devices = sycl::device::get_devices(sycl::info::device_type::gpu);
  std::vector<long> totals(3);
  std::vector<std::thread> threads;
  for (size_t t = 0; t < totals.size(); ++t)
    threads.emplace_back([&, t] { totals[t] = stream_squares(devices[t % devices.size()], chunks); });
  for (auto &thread : threads) thread.join();
  for (long total : totals) CHECK(total == (n - 1) * n * (2 * n - 1) / 6);

  sycl::queue q(devices.back(), sycl::property::queue::in_order());
  replay_a_graph(q);
  crop(q);
  hand_over(q);
  budget(q);
  return verdict();
}
