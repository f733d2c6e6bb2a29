// For the debugger and for coverage. The tests name these lines by their numbers.
#include <sycl/sycl.hpp>

namespace geo {
struct Base { int tag; };
struct Point : Base { float x, y; static constexpr int dimensions = 2; };
struct Flags { unsigned low : 3, high : 8; };
enum class Kind : char { Inner = -1, Outer = 2 };

template <class T> T scaled(T value, const T &factor) {
  T result = value * factor;
  return result;
}
}  // namespace geo

int main(int argc, char **) {
  sycl::queue queue;
  int *out = sycl::malloc_shared<int>(64, queue), bias = 7;
  queue.parallel_for<class Used>(sycl::nd_range<1>(64, 32), [=](sycl::nd_item<1> item) {
    int id = item.get_global_id(0);
    geo::Point point{{id}, 1.5f, 2.5f};
    geo::Flags flags{5, 200};
    geo::Kind kind = geo::Kind::Inner;
    int squares[3][2] = {};
    for (int i = 0; i < 3; i++)
      squares[i][0] = i * i;
    if (id % 4 == 1)
      out[id] = geo::scaled(id, 3) + bias;
  }).wait();
  if (argc > 1)
    queue.single_task<class Unused>([=] {
      out[0] = geo::scaled(2.0f, 3.0f);
    }).wait();
  sycl::free(out, queue);
}
