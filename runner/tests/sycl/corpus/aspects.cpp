// Walks every aspect that the device claims, and uses it. One that has no use here is a failure.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/ext/oneapi/experimental/alloca.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/ext/oneapi/experimental/profiling_tag.hpp>
#include <sycl/ext/oneapi/memory_export.hpp>
#include <sycl/sycl.hpp>

#include <sys/eventfd.h>
#include <unistd.h>

#include "check.hpp"

using namespace sycl;
namespace ex = sycl::ext::oneapi::experimental;
namespace intel = sycl::ext::intel::info::device;

// What `f` returns in a kernel.
template <class F> auto on_device(queue &q, F f) {
  decltype(f()) seen{}, *place = malloc_device<decltype(f())>(1, q);
  q.single_task([=] { *place = f(); });
  q.copy(place, &seen, 1).wait();
  free(place, q);
  return seen;
}

template <class T> void quarter(queue &q) {
  T three = 3;
  CHECK(on_device(q, [=] { return T(three / T(4)); }) == T(0.75f));
}

void usm_of_kind(queue &q, usm::alloc kind, bool atomically) {
  long seen = 0, *cell = kind == usm::alloc::unknown ? new long : malloc<long>(1, q, kind);
  q.single_task([=] { *cell = 1L << 40; });
  q.parallel_for(atomically ? 100 : 1, [=](id<1>) {
    if (atomically) atomic_ref<long, memory_order::relaxed, memory_scope::device>(*cell).fetch_add(1);
    else *cell += 100;
  });
  q.copy(cell, &seen, 1).wait();
  CHECK(seen == (1L << 40) + 100);
  kind == usm::alloc::unknown ? delete cell : free(cell, q);
}

void geometry(device d) {
  size_t units = d.get_info<intel::gpu_slices>() * d.get_info<intel::gpu_subslices_per_slice>() *
                 d.get_info<intel::gpu_eu_count_per_subslice>();
  CHECK(units == d.get_info<intel::gpu_eu_count>() && units == d.get_info<info::device::max_compute_units>());
  CHECK(d.get_info<intel::gpu_eu_simd_width>() >= 8 && d.get_info<intel::gpu_hw_threads_per_eu>() > 0);
}

void free_memory(queue &q) {
  size_t before = q.get_device().get_info<intel::free_memory>();
  void *taken = malloc_device(8 << 20, q);
  CHECK(q.get_device().get_info<intel::free_memory>() == before - (8 << 20));
  free(taken, q);
}

void profiling(queue &q) {
  queue timed{q.get_device(), {property::queue::in_order(), property::queue::enable_profiling()}};
  event first = ex::submit_profiling_tag(timed), work = timed.single_task([] {}), last = ex::submit_profiling_tag(timed);
  timed.wait();
  using end = info::event_profiling::command_end;
  CHECK(first.get_profiling_info<end>() <= work.get_profiling_info<end>());
  CHECK(work.get_profiling_info<end>() <= last.get_profiling_info<end>());
}

class linked_kernel;

void compile_and_link(queue &q) {
  kernel_id id = get_kernel_id<linked_kernel>();
  auto linked = link(compile(get_kernel_bundle<bundle_state::input>(q.get_context(), {q.get_device()}, {id})));
  int *cell = malloc_shared<int>(1, q);
  q.submit([&](handler &h) {
     h.use_kernel_bundle(linked);
     h.single_task<linked_kernel>([=] { *cell = 5; });
   }).wait();
  CHECK(*cell == 5);
  using spill = ext::intel::info::kernel_device_specific::spill_memory_size;
  if (q.get_device().has(aspect::ext_intel_spill_memory_size))
    CHECK(linked.get_kernel(id).get_info<spill>(q.get_device()) == 0);
  free(cell, q);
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

void semaphore(queue &outer) {
  queue q{outer.get_device(), {property::queue::in_order(), ext::intel::property::queue::immediate_command_list()}};
  int file = eventfd(0, EFD_NONBLOCK);
  ex::external_semaphore_descriptor<ex::resource_fd> shape{{file}, ex::external_semaphore_handle_type::opaque_fd};
  ex::external_semaphore imported = ex::import_external_semaphore(shape, q);
  q.ext_oneapi_signal_external_semaphore(imported);
  q.wait();
  eventfd_t count = 0;
  CHECK(eventfd_read(file, &count) == 0 && count == 1);
  ex::release_external_semaphore(imported, q);
}

void legacy_image(queue &q) {
  float4 texels[2] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
  float *seen = malloc_shared<float>(1, q);
  image<1> line(texels, image_channel_order::rgba, image_channel_type::fp32, range<1>(2));
  q.submit([&](handler &h) {
     auto reader = line.get_access<float4, access::mode::read>(h);
     h.single_task([=] { *seen = reader.read(1).y(); });
   }).wait();
  CHECK(*seen == 6);
  free(seen, q);
}

// Fetches the last of 24 texels through a sampled handle.
template <class Fetch> void bindless(queue &q, ex::image_descriptor shape, bool in_usm, Fetch fetch) {
  float texels[24];
  for (int i = 0; i < 24; i++) texels[i] = i;
  ex::image_mem own(shape, q);
  float *plain = malloc_device<float>(24, q);
  q.copy(texels, plain, 24);
  q.ext_oneapi_copy(texels, own.get_handle(), shape);
  ex::bindless_image_sampler sampler;
  auto image = in_usm ? ex::create_image(plain, shape.width * sizeof(float), sampler, shape, q)
                      : ex::create_image(own, sampler, shape, q);
  CHECK(on_device(q, [=] { return fetch(image); }) == 23);
  ex::destroy_image_handle(image, q);
  free(plain, q);
}

template <int Dimensions> void bindless(queue &q, bool in_usm) {
  // The adapters claim some kinds of fetch even without images.
  if (!q.get_device().has(aspect::ext_oneapi_bindless_images)) return;
  constexpr auto type = image_channel_type::fp32;
  using Image = ex::sampled_image_handle;
  if (Dimensions == 1) bindless(q, {range<1>(24), 1, type}, in_usm, [](Image i) { return ex::fetch_image<float>(i, 23); });
  if (Dimensions == 2) bindless(q, {range<2>(6, 4), 1, type}, in_usm, [](Image i) { return ex::fetch_image<float>(i, int2(5, 3)); });
  if (Dimensions == 3) bindless(q, {range<3>(4, 3, 2), 1, type}, in_usm, [](Image i) { return ex::fetch_image<float>(i, int3(3, 2, 1)); });
}

void image_array(queue &q) {
  if (!q.get_device().has(aspect::ext_oneapi_bindless_images)) return;
  ex::image_descriptor shape({4, 3}, 1, image_channel_type::fp32, ex::image_type::array, 1, 2);
  bindless(q, shape, false, [](ex::sampled_image_handle i) { return ex::fetch_image_array<float>(i, int2(3, 2), 1); });
}

// Each work-item of eight counts the members of the group that `part` gives it.
template <class Part> void count_members(queue &q, std::vector<int> due, Part part) {
  int *counts = malloc_shared<int>(8, q);
  q.parallel_for(nd_range<1>(8, 8), [=](nd_item<1> item) { counts[item.get_global_id(0)] = part(item.get_sub_group()); }).wait();
  CHECK(std::vector<int>(counts, counts + 8) == due);
  free(counts, q);
}

template <class Group> int members(Group group) { return reduce_over_group(group, 1, plus<>()); }

void graph(queue &q, bool updates) {
  int *cells = malloc_shared<int>(2, q);
  cells[0] = cells[1] = 0;
  auto record = [&](int *cell) {
    ex::command_graph recorded{q};
    recorded.add([&](handler &h) { h.single_task([=] { *cell += 1; }); });
    return recorded;
  };
  auto runnable = updates ? record(cells).finalize({ex::property::graph::updatable()}) : record(cells).finalize();
  q.ext_oneapi_graph(runnable).wait();
  if (updates) runnable.update(record(cells + 1));
  q.ext_oneapi_graph(runnable).wait();
  CHECK(cells[0] == (updates ? 1 : 2) && cells[1] == updates);
  free(cells, q);
}

constexpr specialization_id<int> array_size(1);

void private_array(queue &q) {
  int *last = malloc_shared<int>(1, q);
  q.submit([&](handler &h) {
     h.set_specialization_constant<array_size>(9);
     h.single_task([=](kernel_handler k) {
       auto squares = ex::private_alloca<int, array_size, access::decorated::no>(k);
       int count = k.get_specialization_constant<array_size>();
       for (int i = 0; i < count; i++) squares[i] = i * i;
       *last = squares[count - 1];
     });
   }).wait();
  CHECK(*last == 64);
  free(last, q);
}

void virtual_memory(queue &q) {
  size_t size = ex::get_mem_granularity(q.get_context());
  uintptr_t start = ex::reserve_virtual_mem(size, q.get_context());
  ex::physical_mem pages{q, size};
  int *cells = static_cast<int *>(pages.map(start, size, ex::address_access_mode::read_write));
  q.fill(cells, 7, 4);
  CHECK(on_device(q, [=] { return cells[3]; }) == 7);
  ex::unmap(cells, size, q.get_context());
  ex::free_virtual_mem(start, size, q.get_context());
}

struct Shape {
  SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(ex::indirectly_callable) virtual int corners() { return 0; }
};
struct Square : Shape {
  SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(ex::indirectly_callable) int corners() override { return 4; }
};
struct CountCorners {
  Shape *shape;
  int *count;
  void operator()() const { *count = shape->corners(); }
  auto get(ex::properties_tag) const { return ex::properties{ex::assume_indirect_calls}; }
};

void virtual_function(queue &q) {
  Square *square = malloc_device<Square>(1, q);
  int *count = malloc_shared<int>(1, q);
  q.single_task([=] { new (square) Square; });
  q.single_task(CountCorners{square, count}).wait();
  CHECK(*count == 4);
  free(square, q), free(count, q);
}

void asynchronous_memory(queue &q) {
  int *cell = static_cast<int *>(ex::async_malloc(q, usm::alloc::device, sizeof(int)));
  q.fill(cell, 3, 1);
  CHECK(on_device(q, [=] { return *cell; }) == 3);
  ex::async_free(q, cell);
  q.wait();
}

void explicit_simd(queue &q) {
  int *cells = malloc_shared<int>(8, q);
  q.single_task([=]() SYCL_ESIMD_KERNEL { ext::intel::esimd::simd<int, 8>(1, 2).copy_to(cells); }).wait();
  CHECK(cells[0] == 1 && cells[7] == 15);
  free(cells, q);
}

template <int Lanes> void matrix_product(queue &q) {
  using namespace ex::matrix;
  float *cells = malloc_shared<float>(8 * Lanes, q);
  q.parallel_for(nd_range<1>(Lanes, Lanes), [=](nd_item<1> item) [[sycl::reqd_sub_group_size(Lanes)]] {
     sub_group group = item.get_sub_group();
     joint_matrix<sub_group, ext::oneapi::bfloat16, use::a, 8, 16, layout::row_major> a;
     joint_matrix<sub_group, ext::oneapi::bfloat16, use::b, 16, Lanes, layout::row_major> b;
     joint_matrix<sub_group, float, use::accumulator, 8, Lanes> sum;
     joint_matrix_fill(group, a, 2), joint_matrix_fill(group, b, 3), joint_matrix_fill(group, sum, 1);
     joint_matrix_mad(group, sum, a, b, sum);
     auto out = address_space_cast<access::address_space::global_space, access::decorated::no>(cells);
     joint_matrix_store(group, sum, out, Lanes, layout::row_major);
   }).wait();
  CHECK(cells[0] == 97 && cells[8 * Lanes - 1] == 97);
  free(cells, q);
}

// False if there is no use for it here.
bool try_out(queue &q, aspect claimed) {
  device d = q.get_device();
  switch (claimed) {
  case aspect::gpu: CHECK(d.is_gpu()); break;
  case aspect::fp16: quarter<half>(q); break;
  case aspect::fp64: quarter<double>(q); break;
  case aspect::online_compiler:
  case aspect::online_linker:
  case aspect::ext_intel_spill_memory_size: compile_and_link(q); break;
  case aspect::queue_profiling:
  case aspect::ext_oneapi_queue_profiling_tag: profiling(q); break;
  case aspect::usm_device_allocations: usm_of_kind(q, usm::alloc::device, false); break;
  case aspect::usm_host_allocations: usm_of_kind(q, usm::alloc::host, false); break;
  case aspect::usm_shared_allocations: usm_of_kind(q, usm::alloc::shared, false); break;
  case aspect::usm_system_allocations: usm_of_kind(q, usm::alloc::unknown, false); break;
  case aspect::usm_atomic_host_allocations: usm_of_kind(q, usm::alloc::host, true); break;
  case aspect::usm_atomic_shared_allocations: usm_of_kind(q, usm::alloc::shared, true); break;
  case aspect::atomic64: usm_of_kind(q, usm::alloc::device, true); break;
  case aspect::ext_intel_gpu_eu_count:
  case aspect::ext_intel_gpu_eu_simd_width:
  case aspect::ext_intel_gpu_slices:
  case aspect::ext_intel_gpu_subslices_per_slice:
  case aspect::ext_intel_gpu_eu_count_per_subslice:
  case aspect::ext_intel_gpu_hw_threads_per_eu: geometry(d); break;
  case aspect::ext_intel_pci_address: CHECK(d.get_info<intel::pci_address>() == "0000:01:00.0"); break;
  case aspect::ext_intel_device_info_uuid: CHECK(d.get_info<intel::uuid>()[0] != 0); break;
  case aspect::ext_intel_device_id: CHECK(d.get_info<intel::device_id>() <= 0xffff); break;
  case aspect::ext_intel_memory_clock_rate: CHECK(d.get_info<intel::memory_clock_rate>() > 0); break;
  case aspect::ext_intel_memory_bus_width: CHECK(d.get_info<intel::memory_bus_width>() > 0); break;
  case aspect::ext_intel_power_limits: CHECK(d.get_info<intel::max_power_limit>() > 0); break;
  case aspect::ext_intel_current_clock_throttle_reasons:
    CHECK(d.get_info<intel::current_clock_throttle_reasons>().empty());
    break;
  case aspect::ext_intel_free_memory: free_memory(q); break;
  case aspect::ext_oneapi_is_component:
    CHECK(d.get_info<ex::info::device::composite_device>().get_info<ex::info::device::component_devices>()[0] == d);
    break;
  case aspect::ext_intel_legacy_image: legacy_image(q); break;
  case aspect::ext_oneapi_bindless_images:
  case aspect::ext_oneapi_bindless_sampled_image_fetch_1d: bindless<1>(q, false); break;
  case aspect::ext_oneapi_bindless_sampled_image_fetch_2d: bindless<2>(q, false); break;
  case aspect::ext_oneapi_bindless_sampled_image_fetch_3d: bindless<3>(q, false); break;
  case aspect::ext_oneapi_bindless_images_1d_usm:
  case aspect::ext_oneapi_bindless_sampled_image_fetch_1d_usm: bindless<1>(q, true); break;
  case aspect::ext_oneapi_bindless_images_2d_usm:
  case aspect::ext_oneapi_bindless_sampled_image_fetch_2d_usm: bindless<2>(q, true); break;
  case aspect::ext_oneapi_image_array: image_array(q); break;
  case aspect::ext_oneapi_external_memory_import:
  case aspect::ext_oneapi_exportable_device_mem: exported_memory(q); break;
  case aspect::ext_oneapi_external_semaphore_import: semaphore(q); break;
  case aspect::ext_oneapi_ballot_group:
    count_members(q, {3, 3, 3, 5, 5, 5, 5, 5}, [](sub_group g) { return members(ex::get_ballot_group(g, g.get_local_linear_id() < 3)); });
    break;
  case aspect::ext_oneapi_fixed_size_group:
    count_members(q, {4, 4, 4, 4, 4, 4, 4, 4}, [](sub_group g) { return members(ex::get_fixed_size_group<4>(g)); });
    break;
  case aspect::ext_oneapi_tangle_group:
    count_members(q, {2, 2, 0, 0, 0, 0, 0, 0}, [](sub_group g) { return g.get_local_linear_id() < 2 ? members(ex::get_tangle_group(g)) : 0; });
    break;
  case aspect::ext_oneapi_opportunistic_group:
    count_members(q, {1, 1, 1, 1, 1, 1, 1, 1}, [](sub_group) {
      auto group = ex::this_kernel::get_opportunistic_group();
      return int(members(group) == int(group.get_local_linear_range()));
    });
    break;
  case aspect::ext_oneapi_limited_graph: graph(q, false); break;
  case aspect::ext_oneapi_graph: graph(q, true); break;
  case aspect::ext_oneapi_private_alloca: private_array(q); break;
  case aspect::ext_oneapi_virtual_mem: virtual_memory(q); break;
  case aspect::ext_oneapi_virtual_functions: virtual_function(q); break;
  case aspect::ext_oneapi_async_memory_alloc: asynchronous_memory(q); break;
  case aspect::ext_intel_esimd: explicit_simd(q); break;
  case aspect::ext_intel_matrix: {
    auto shapes = q.get_device().get_info<ex::info::device::matrix_combinations>();
    shapes.at(0).nsize == 8 ? matrix_product<8>(q) : matrix_product<16>(q);
    break;
  }
  default: return false;
  }
  return true;
}

int main() {
  queue q{property::queue::in_order()};
#define __SYCL_ASPECT(name, number) \
  if (q.get_device().has(aspect::name)) CHECK(try_out(q, aspect::name));
#include <sycl/info/aspects.def>
  return verdict();
}
