// Conjugate gradients on a sparse Poisson matrix, then an N-body step: USM containers, an
// in-order queue, reductions in double precision, structures by value, and vector maths.
#include <sycl/sycl.hpp>

#include "check.hpp"

#include <cmath>
#include <complex>
#include <vector>

template <class T> using Shared = std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>>;

struct Matrix {
  const int *starts, *columns;
  const double *values;

  double row_times(size_t row, const double *x) const {
    double sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * x[columns[at]];
    return sum;
  }
};

double dot(sycl::queue &q, size_t n, const double *a, const double *b) {
  Shared<double> sum(1, 0.0, q);
  q.parallel_for(sycl::range(n), sycl::reduction(sum.data(), sycl::plus<>()),
                 [=](sycl::id<1> i, auto &total) { total += a[i] * b[i]; })
      .wait();
  return sum[0];
}

void solve(sycl::queue &q) {
  constexpr int side = 23, n = side * side;
  Shared<int> starts(1, 0, q), columns(q);
  Shared<double> values(q);
  for (int row = 0; row < n; ++row) {
    for (int column : {row - side, row - 1, row, row + 1, row + side}) {
      bool wraps = std::abs(column - row) == 1 && column / side != row / side;
      if (column < 0 || column >= n || wraps) continue;
      columns.push_back(column);
      values.push_back(column == row ? 4 : -1);
    }
    starts.push_back(columns.size());
  }
  Matrix a{starts.data(), columns.data(), values.data()};
  std::vector<double> truth(n), rhs(n), found(n);
  for (int i = 0; i < n; ++i) truth[i] = std::sin(i * 0.37);
  for (int i = 0; i < n; ++i) rhs[i] = a.row_times(i, truth.data());

  double *x = sycl::malloc_device<double>(4 * n, q), *r = x + n, *p = r + n, *ap = p + n;
  q.fill(x, 0.0, n);
  q.copy(rhs.data(), r, n);
  q.copy(r, p, n);
  double residual = dot(q, n, r, r);
  for (int step = 0; step < 200 && residual > 1e-20; ++step) {
    q.parallel_for(n, [=](size_t i) { ap[i] = a.row_times(i, p); });
    double alpha = residual / dot(q, n, p, ap);
    q.parallel_for(n, [=](size_t i) { x[i] += alpha * p[i], r[i] -= alpha * ap[i]; });
    double next = dot(q, n, r, r), beta = next / residual;
    q.parallel_for(n, [=](size_t i) { p[i] = r[i] + beta * p[i]; });
    residual = next;
  }
  q.copy(x, found.data(), n).wait();
  for (int i = 0; i < n; ++i) CHECK(std::abs(found[i] - truth[i]) < 1e-8);
  sycl::free(x, q);
}

struct Body {
  sycl::float3 position;
  float mass;
  bool fixed;
};

sycl::float3 pull(const Body &on, const Body &by) {
  sycl::float3 offset = by.position - on.position;
  float inverse = sycl::rsqrt(sycl::dot(offset, offset) + 0.01f);
  return on.fixed ? sycl::float3(0.f) : offset * (by.mass * inverse * inverse * inverse);
}

void attract(sycl::queue &q) {
  constexpr size_t n = 192, tile = 64;
  Shared<Body> bodies(q);
  for (size_t i = 0; i < n; ++i)
    bodies.push_back({{std::cos(i * 1.f), std::sin(i * 2.f), i * 0.01f}, 1.f + i % 3, i % 17 == 0});
  Shared<sycl::float3> forces(n, q);
  Body sun{{5.f, 0.f, 0.f}, 100.f, true};
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<Body> cache(tile, h);
     h.parallel_for(sycl::nd_range<1>(n, tile),
                    [=, all = bodies.data(), out = forces.data()](sycl::nd_item<1> item) {
                      Body self = all[item.get_global_id(0)];
                      sycl::float3 force = pull(self, sun);
                      for (size_t first = 0; first < n; first += tile) {
                        cache[item.get_local_id(0)] = all[first + item.get_local_id(0)];
                        sycl::group_barrier(item.get_group());
                        for (const Body &other : cache) force += pull(self, other);
                        sycl::group_barrier(item.get_group());
                      }
                      out[item.get_global_id(0)] = force;
                    });
   }).wait();
  for (size_t i = 0; i < n; ++i) {
    sycl::float3 force = pull(bodies[i], sun);
    for (const Body &other : bodies) force += pull(bodies[i], other);
    CHECK(sycl::distance(force, forces[i]) <= 1e-3f * (1 + sycl::length(force)));
  }
}

// The spectrum of one pure tone has one line.
void transform(sycl::queue &q) {
  constexpr int n = 60, tone = 7;
  Shared<std::complex<double>> signal(q), spectrum(n, q);
  for (int t = 0; t < n; ++t) signal.push_back(std::polar(1.0, 2 * M_PI * tone * t / n));
  q.parallel_for(n, [in = signal.data(), out = spectrum.data()](size_t k) {
     for (int t = 0; t < n; ++t)
       out[k] += in[t] * std::exp(std::complex<double>(0, -2 * M_PI * k * t / n));
   }).wait();
  for (int k = 0; k < n; ++k) CHECK(std::abs(spectrum[k] - (k == tone ? n : 0.0)) < 1e-9);
}

int main() {
  sycl::queue q{sycl::gpu_selector_v, sycl::property::queue::in_order()};
  solve(q);
  attract(q);
  transform(q);
  return verdict();
}
