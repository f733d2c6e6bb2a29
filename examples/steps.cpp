// Finds the steps between neighbouring squares. A CPU device prints the right result, since nothing there minds a stray read.
#include <iostream>
#include <sycl/sycl.hpp>

int main() {
  constexpr size_t count = 1000;
  sycl::queue queue;
  int *squares = sycl::malloc_shared<int>(count, queue), *steps = sycl::malloc_shared<int>(count, queue);
  for (size_t i = 0; i < count; i++) squares[i] = i * i;

  // The bug: there is one step fewer than there are squares.
  queue.parallel_for<class Steps>(sycl::range<1>(count), [=](size_t i) {
    steps[i] = squares[i + 1] - squares[i];
  });
  queue.wait();

  std::cout << "last step: " << steps[count - 2] << "\n";
  sycl::free(squares, queue);
  sycl::free(steps, queue);
}
