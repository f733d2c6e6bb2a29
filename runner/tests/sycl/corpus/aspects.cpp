// Uses the aspects that rest on the driver's memory calls and queries, where the device claims them.
#include <sycl/ext/oneapi/experimental/profiling_tag.hpp>
#include <sycl/ext/oneapi/memory_export.hpp>
#include <sycl/sycl.hpp>

#include "check.hpp"

using namespace sycl;
namespace ex = sycl::ext::oneapi::experimental;
namespace intel = sycl::ext::intel::info::device;

void queries(queue &q) {
  device d = q.get_device();
  size_t units = d.get_info<intel::gpu_slices>() * d.get_info<intel::gpu_subslices_per_slice>() *
                 d.get_info<intel::gpu_eu_count_per_subslice>();
  CHECK(units == d.get_info<intel::gpu_eu_count>() && units == d.get_info<info::device::max_compute_units>());
  if (d.has(aspect::ext_intel_power_limits)) CHECK(d.get_info<intel::max_power_limit>() > 0);
  if (d.has(aspect::ext_intel_current_clock_throttle_reasons))
    CHECK(d.get_info<intel::current_clock_throttle_reasons>().empty());
  if (d.has(aspect::ext_intel_free_memory)) {
    size_t before = d.get_info<intel::free_memory>();
    void *taken = malloc_device(8 << 20, q);
    CHECK(d.get_info<intel::free_memory>() == before - (8 << 20));
    free(taken, q);
  }
  if (d.has(aspect::ext_oneapi_queue_profiling_tag)) {
    event first = ex::submit_profiling_tag(q), second = ex::submit_profiling_tag(q);
    q.wait();
    using end = info::event_profiling::command_end;
    CHECK(first.get_profiling_info<end>() <= second.get_profiling_info<end>());
  }
}

void exported_memory(queue &q) {
  constexpr auto type = ex::external_mem_handle_type::opaque_fd;
  int *own = static_cast<int *>(ex::alloc_exportable_device_mem(0, 4096, type, q)), seen = 0;
  ex::external_mem_descriptor<ex::resource_fd> file{{ex::export_device_mem_handle<type>(own, q)}, type, 4096};
  ex::external_mem imported = ex::import_external_memory(file, q);
  int *alias = static_cast<int *>(ex::map_external_linear_memory(imported, 0, 4096, q));
  q.single_task([=] { own[5] = 55; });
  q.copy(alias + 5, &seen, 1).wait();
  CHECK(seen == 55);
  ex::unmap_external_linear_memory(alias, q);
  ex::release_external_memory(imported, q);
  ex::free_exportable_memory(own, q);
}

void image_in_usm(queue &q) {
  float texels[3][5], seen = 0, *result = malloc_device<float>(1, q);
  for (int i = 0; i < 15; i++) texels[i / 5][i % 5] = i;
  ex::image_descriptor shape({5, 3}, 1, image_channel_type::fp32);
  size_t pitch;
  void *memory = ex::pitched_alloc_device(&pitch, shape, q);
  q.ext_oneapi_copy(texels, memory, shape, pitch);
  auto image = ex::create_image(memory, pitch, ex::bindless_image_sampler{}, shape, q);
  q.single_task([=] { *result = ex::fetch_image<float>(image, int2(3, 2)); });
  q.copy(result, &seen, 1).wait();
  CHECK(seen == 13);
  ex::destroy_image_handle(image, q);
  free(memory, q), free(result, q);
}

int main() {
  queue q{property::queue::in_order()};
  queries(q);
  if (q.get_device().has(aspect::ext_oneapi_exportable_device_mem)) exported_memory(q);
  if (q.get_device().has(aspect::ext_oneapi_bindless_images_2d_usm)) image_in_usm(q);
  return verdict();
}
