// Images through accessors and through bindless handles, against values worked out by hand.
#include <sycl/sycl.hpp>
#include <vector>

#include "check.hpp"

using namespace sycl;
namespace ex = sycl::ext::oneapi::experimental;

constexpr int W = 20, H = 3;

void accessors(queue &q) {
  float4 ramp[W * H], sampled[3];
  unsigned char bytes[W * H][4];
  for (int i = 0; i < W * H; i++) ramp[i] = float4(i % W, i / W, i, 1);
  {
    image<2> in(ramp, image_channel_order::rgba, image_channel_type::fp32, range<2>(W, H));
    image<2> out(bytes, image_channel_order::rgba, image_channel_type::unorm_int8, range<2>(W, H));
    buffer<float4> results(sampled, 3);
    sampler blend(coordinate_normalization_mode::unnormalized, addressing_mode::clamp_to_edge, filtering_mode::linear);
    sampler wrap(coordinate_normalization_mode::normalized, addressing_mode::repeat, filtering_mode::nearest);
    q.submit([&](handler &h) {
      auto from = in.get_access<float4, access::mode::read>(h);
      auto to = out.get_access<float4, access::mode::write>(h);
      accessor result(results, h, write_only);
      h.parallel_for(range<1>(W * H), [=](id<1> i) {
        int2 at(i % W, i / W);
        to.write(at, from.read(at) / 51.0f);
        if (i == 7) result[0] = from.read(float2(2.25f, 1.0f), blend);
        if (i == 8) result[1] = from.read(float2(1.125f, -0.1f), wrap);
        if (i == 9) result[2] = float4(from.get_range()[0], from.get_range()[1], 0, 0);
      });
    });
  }
  CHECK(sampled[0].x() == 1.75f && sampled[0].y() == 0.5f && sampled[0].z() == 11.75f);
  CHECK(sampled[1].x() == 2 && sampled[1].y() == 2 && sampled[2].x() == W && sampled[2].y() == H);
  for (int i = 0; i < W * H; i++) CHECK(bytes[i][0] == i % W * 5 && bytes[i][2] == std::min(5 * i, 255));
}

void bindless(queue &q) {
  std::vector<half> ramp(W * H * 2);
  std::vector<int8_t> negated(ramp.size());
  for (size_t i = 0; i < ramp.size(); i++) ramp[i] = i;
  ex::image_descriptor halves({W, H}, 1, image_channel_type::fp16, ex::image_type::array, 1, 2);
  ex::image_descriptor bytes({W, H, 2}, 1, image_channel_type::signed_int8);
  ex::image_mem source(halves, q), target(bytes, q);
  q.ext_oneapi_copy(ramp.data(), source.get_handle(), halves);
  ex::bindless_image_sampler blend(addressing_mode::clamp, coordinate_normalization_mode::unnormalized, filtering_mode::linear);
  auto plain = ex::create_image(source, halves, q), written = ex::create_image(target, bytes, q);
  auto smooth = ex::create_image(source, blend, halves, q);
  float *at_edge = malloc_shared<float>(1, q);
  q.parallel_for(ramp.size(), [=](id<1> i) {
    int x = i % W, y = i / W % H, z = i / W / H;
    ex::write_image(written, int3(x, y, z), int8_t(-ex::fetch_image_array<half>(plain, int2(x, y), z)));
    if (i == 0) *at_edge = ex::sample_image_array<float>(smooth, float2(0.0f, 0.5f), 1);
  });
  q.ext_oneapi_copy(target.get_handle(), negated.data(), bytes);
  q.wait_and_throw();
  CHECK(*at_edge == W * H / 2);
  for (int i = 0; i < W * H * 2; i++) CHECK(negated[i] == -i);
  ex::destroy_image_handle(plain, q), ex::destroy_image_handle(written, q), ex::destroy_image_handle(smooth, q);
  free(at_edge, q);
}

int main() {
  queue q{property::queue::in_order()};
  if (q.get_device().has(aspect::ext_intel_legacy_image)) accessors(q);
  if (q.get_device().has(aspect::ext_oneapi_bindless_images)) bindless(q);
  return verdict();
}
