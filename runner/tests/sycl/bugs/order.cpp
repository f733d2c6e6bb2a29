// Missing dependencies and waits, each with its corrected twin. Usage: order CASE good|bad
// A comment with a case's name marks each line that its report must name.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>
#include <unistd.h>
#include <vector>

namespace ex = sycl::ext::oneapi::experimental;
using Events = std::vector<sycl::event>;

constexpr int N = 256;

// out[i] = in[i] + 1 for every `step`th i from `first`.
struct Next {
  int *out, *in, first = 0, step = 1;
  void operator()(sycl::id<1> id) const { out[first + step * id[0]] = in[first + step * id[0]] + 1; }
};

using Flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;

int main(int, char **argv) {
  std::string name = argv[1];
  bool bad = argv[2] == std::string("bad");
  sycl::queue q, in_order(q.get_context(), q.get_device(), sycl::property::queue::in_order{});
  int *a = sycl::malloc_shared<int>(N, q), *b = sycl::malloc_device<int>(N, q), *c = sycl::malloc_shared<int>(N, q);
  auto unless_bad = [&](sycl::event event) { return bad ? Events{} : Events{event}; };
  q.fill(a, 0, N).wait();
  q.parallel_for(N, Next{b, a}).wait();
  q.parallel_for(N, Next{c, b}).wait();
  int expected = 2, seen = -1;

  if (name == "copy-kernel") {
    auto copied = q.copy(a, b, N); // copy-kernel
    usleep(50000);
    q.parallel_for(N, unless_bad(copied), Next{c, b}); // copy-kernel
    expected = 1;
  } else if (name == "two-queues") {
    auto made = q.parallel_for(N, Next{b, a}); // two-queues
    in_order.parallel_for(N, unless_bad(made), Next{c, b}); // two-queues
  } else if (name == "barrier") {
    q.parallel_for(N, Next{b, a}); // barrier
    if (!bad) q.ext_oneapi_submit_barrier();
    q.parallel_for(N, Next{c, b}); // barrier
  } else if (name == "interleaved") {
    q.parallel_for(N / 2, Next{c, b, 0, 2}); // interleaved
    q.parallel_for(N / 2, Next{c, b, !bad, 2}); // interleaved
  } else if (name == "host-reads") {
    auto done = q.parallel_for(N, Next{c, b}); // host-reads
    usleep(50000);
    if (!bad) done.wait();
    seen = c[N - 1]; // host-reads
  } else if (name == "last-event") {
    q.parallel_for(N, Next{c, b}); // last-event
    q.single_task([] {}).wait();
    if (!bad) q.wait();
    seen = c[2]; // last-event
  } else if (name == "host-reads-early") {
    auto slow = [=] { for (int turn = 0; turn < 20000000; turn++) static_cast<volatile int *>(c)[1] = 2; };
    q.single_task(slow).wait();
    auto done = q.single_task(slow); // host-reads-early
    usleep(2000);
    if (!bad) done.wait();
    seen = c[1]; // host-reads-early
  } else if (name == "host-reads-on") {
    q.parallel_for(N / 2, Next{c, b, N / 2}); // host-reads-on
    for (int i = 0; i < N / 2 + bad; i++) seen = static_cast<volatile int *>(c)[i]; // host-reads-on
  } else if (name == "host-writes") {
    auto done = q.parallel_for(N, Next{b, a}); // host-writes
    if (!bad) done.wait();
    a[0] = 0; // host-writes
  } else if (name == "free") {
    auto done = q.parallel_for(N, Next{c, b}); // free
    if (!bad) done.wait();
    sycl::free(b, q); // free
    b = nullptr;
  } else if (name == "polling") {
    auto done = q.parallel_for(N, Next{c, b});
    using Status = sycl::info::event_command_status;
    while (done.get_info<sycl::info::event::command_execution_status>() != Status::complete) {}
    seen = c[0];
  } else if (name == "flag") {
    Flag(*a).store(0);
    q.single_task([=] { while (!Flag(*a).load()) {} });
    Flag(*a).store(1);
  } else if (name == "host-task") {
    auto first = q.parallel_for(N, Next{c, a});
    auto task = q.submit([&](sycl::handler &h) { h.depends_on(first), h.host_task([=] { a[N - 1] = c[0]; }); });
    q.parallel_for(N, task, Next{c, a});
  } else if (name == "graph") {
    ex::command_graph graph(q.get_context(), q.get_device());
    auto first = graph.add([=](sycl::handler &h) { h.parallel_for(N, Next{b, a}); });
    for (int half : {0, 1})
      graph.add([=](sycl::handler &h) { h.parallel_for(N / 2, Next{c, b, half, 2}); }, {ex::property::node::depends_on(first)});
    auto ready = graph.finalize();
    for (int i = 0; i < 3; i++) in_order.ext_oneapi_graph(ready);
    in_order.wait();
  } else return 2;

  q.wait(), in_order.wait();
  bool ok = bad || (c[N - 1] == expected && (seen == -1 || seen == expected));
  for (int *memory : {a, b, c}) sycl::free(memory, q);
  std::puts(ok ? "PASS" : "FAIL");
  return !ok;
}
