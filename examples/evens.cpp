// Writes the first 1000 even numbers. A CPU device prints the right result, since the stray writes land in padding.
#include <iostream>
#include <sycl/sycl.hpp>

int main() {
  constexpr size_t count = 1000, group = 64;
  sycl::queue queue;
  float *numbers = sycl::malloc_shared<float>(count, queue);

  size_t rounded_up = (count + group - 1) / group * group;
  queue.parallel_for<class Evens>(sycl::nd_range<1>(rounded_up, group), [=](sycl::nd_item<1> item) {
    size_t i = item.get_global_id(0);
    numbers[i] = 2.0f * i;  // The bug: the last group has 24 work-items too many.
  });
  queue.wait();

  std::cout << "last: " << numbers[count - 1] << "\n";
  sycl::free(numbers, queue);
}
