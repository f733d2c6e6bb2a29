// A photo filter chain on buffers: grey levels, a tiled blur with a halo, a histogram with local
// and global atomics, half-precision scaling, a hierarchical transpose, and a kernel's stream.
#include <sycl/sycl.hpp>

#include "check.hpp"

#include <algorithm>
#include <array>
#include <vector>

constexpr int height = 48, width = 80, tile = 16, bins = 16;
using Plane = sycl::buffer<uint8_t, 2>;

uint8_t luminance(sycl::uchar4 pixel) {
  sycl::float4 weights(0.25f, 0.5f, 0.25f, 0.f);
  return sycl::dot(pixel.convert<float>(), weights);
}

void blur(sycl::queue &q, Plane &from, Plane &to) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in(from, h, sycl::read_only);
    sycl::accessor out(to, h, sycl::write_only, sycl::no_init);
    sycl::local_accessor<uint8_t, 2> halo({tile + 2, tile + 2}, h);
    h.parallel_for(sycl::nd_range<2>({height, width}, {tile, tile}), [=](sycl::nd_item<2> item) {
      int top = item.get_group(0) * tile - 1, left = item.get_group(1) * tile - 1;
      for (int at = item.get_local_linear_id(); at < (tile + 2) * (tile + 2); at += tile * tile) {
        int y = at / (tile + 2), x = at % (tile + 2);
        halo[y][x] = in[sycl::clamp(top + y, 0, height - 1)][sycl::clamp(left + x, 0, width - 1)];
      }
      sycl::group_barrier(item.get_group());
      int sum = 0;
      for (int at = 0; at < 9; ++at)
        sum += halo[item.get_local_id(0) + at / 3][item.get_local_id(1) + at % 3];
      out[item.get_global_id()] = sum / 9;
    });
  });
}

template <sycl::memory_scope Scope>
using Counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, Scope>;

void count(sycl::queue &q, Plane &plane, sycl::buffer<unsigned> &histogram) {
  auto flat = plane.reinterpret<uint8_t, 1>(sycl::range<1>(height * width));
  q.submit([&](sycl::handler &h) {
    sycl::accessor in(flat, h, sycl::read_only);
    sycl::accessor total(histogram, h);
    sycl::local_accessor<unsigned> partial(bins, h);
    h.parallel_for(sycl::nd_range<1>(height * width, 128), [=](sycl::nd_item<1> item) {
      size_t own = item.get_local_id(0);
      if (own < bins) partial[own] = 0;
      sycl::group_barrier(item.get_group());
      ++Counter<sycl::memory_scope::work_group>(partial[in[item.get_global_id()] / bins]);
      sycl::group_barrier(item.get_group());
      if (own < bins) Counter<sycl::memory_scope::device>{total[own]} += partial[own];
    });
  });
}

void halve_and_transpose(sycl::queue &q, Plane &plane, sycl::buffer<sycl::half, 2> &turned) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in(plane, h, sycl::read_only);
    sycl::accessor out(turned, h, sycl::write_only, sycl::no_init);
    sycl::range<2> groups(height / 8, width / 8), items(8, 8);
    h.parallel_for_work_group(groups, items, [=](sycl::group<2> group) {
      sycl::half block[8][8];
      group.parallel_for_work_item([&](sycl::h_item<2> item) {
        block[item.get_local_id(0)][item.get_local_id(1)] =
            sycl::half(in[item.get_global_id()]) * sycl::half(0.5f);
      });
      group.parallel_for_work_item([&](sycl::h_item<2> item) {
        size_t y = item.get_local_id(0), x = item.get_local_id(1);
        out[group[1] * 8 + y][group[0] * 8 + x] = block[x][y];
      });
    });
  });
}

int main() {
  std::vector<sycl::uchar4> photo;
  for (int i = 0; i < height * width; ++i) photo.emplace_back(i * 7, i / 3, i * i, 255);
  std::array<unsigned, bins> counts{}, expected_counts{};
  std::vector<sycl::half> result(height * width);
  {
    sycl::queue q(sycl::gpu_selector_v);
    sycl::buffer<sycl::uchar4, 2> colours(photo.data(), {height, width});
    Plane grey({height, width}), smooth({height, width});
    sycl::buffer<unsigned> histogram(counts.data(), bins);
    sycl::buffer<sycl::half, 2> turned(result.data(), {width, height});
    q.submit([&](sycl::handler &h) {
      sycl::accessor in(colours, h, sycl::read_only);
      sycl::accessor out(grey, h, sycl::write_only, sycl::no_init);
      h.parallel_for(colours.get_range(), [=](sycl::id<2> at) { out[at] = luminance(in[at]); });
    });
    blur(q, grey, smooth);
    count(q, smooth, histogram);
    halve_and_transpose(q, smooth, turned);
    q.submit([&](sycl::handler &h) {
      sycl::accessor total(histogram, h, sycl::read_only);
      sycl::stream log(256, 64, h);
      h.single_task([=] { log << "darkest share " << total[0] / float(height * width) << sycl::endl; });
    });
    q.wait_and_throw();
  }
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      int sum = 0;
      for (int at = 0; at < 9; ++at)
        sum += luminance(photo[std::clamp(y + at / 3 - 1, 0, height - 1) * width +
                               std::clamp(x + at % 3 - 1, 0, width - 1)]);
      ++expected_counts[sum / 9 / bins];
      CHECK(float(result[x * height + y]) == sum / 9 * 0.5f);
    }
  CHECK(counts == expected_counts);
  return verdict();
}
