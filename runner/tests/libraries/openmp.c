/* OpenMP offload. With -DLIB it is the library that the program links. `overrun` must be reported. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#pragma omp declare target
extern int factor;
int scale(int x);
#ifdef LIB
int factor = 3;
int scale(int x) { return x * factor; }
#endif
#pragma omp end declare target
#ifndef LIB
enum { N = 1000 };
static int a[N];
static int is(int k) { for (int i = 0; i < N; i++) if (a[i] != k * i) return 0; return 1; }
static int device(void) {
  int host = 1;
#pragma omp target map(from : host)
  host = omp_is_initial_device();
  return !host;
}
static int map(void) {
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < N; i++) a[i] = 2 * i;
  return is(2);
}
static int reduction(void) {
  long sum = 0; double top = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) reduction(max : top)
  for (int i = 0; i < N; i++) { sum += i; if (i > top) top = i; }
  return sum == N * (N - 1) / 2 && top == N - 1;
}
static int teams(void) {
#pragma omp target teams distribute num_teams(4) thread_limit(32) map(from : a)
  for (int t = 0; t < 10; t++) {
    int base = t * 100, sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int j = 0; j < 100; j++) sum += 1;
#pragma omp parallel for
    for (int j = 0; j < 100; j++) a[base + j] = (base + j) * sum;
  }
  return is(100);
}
static int library(void) {
  factor = 5;
#pragma omp target update to(factor)
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < N; i++) a[i] = scale(i);
  return is(5);
}
static int print(void) {
  int x = 42;
#pragma omp target
  printf("device says %d %.1f\n", x, x / 4.0);
  return 1;
}
static int usm(void) {
  int *p = omp_target_alloc_shared(sizeof a, 0);
#pragma omp target teams distribute parallel for is_device_ptr(p)
  for (int i = 0; i < N; i++) p[i] = 7 * i;
  memcpy(a, p, sizeof a);
  omp_target_free(p, 0);
  return is(7);
}
static int atomic(void) {
  int n = 0; float f = 0;
#pragma omp target teams distribute parallel for map(n, f)
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    n++;
#pragma omp atomic
    f += 1;
  }
  return n == N && f == N;
}
static int critical(void) {
  int n = 0;
#pragma omp target parallel for map(n) num_threads(32)
  for (int i = 0; i < 64; i++) {
#pragma omp critical
    n += 2;
  }
  return n == 128;
}
static int dynamic(void) {
#pragma omp target parallel for schedule(dynamic, 7) map(from : a)
  for (int i = 0; i < N; i++) a[i] = 4 * i;
  return is(4);
}
static int maths(void) {
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < N; i++) a[i] = (int)(sqrt((double)i * i) * (pow(sin(i), 2) + pow(cos(i), 2)) + 0.5);
  return is(1);
}
static int nowait(void) {
#pragma omp target enter data map(alloc : a)
#pragma omp target teams distribute parallel for nowait depend(out : a)
  for (int i = 0; i < N; i++) a[i] = i;
#pragma omp target teams distribute parallel for nowait depend(inout : a)
  for (int i = 0; i < N; i++) a[i] *= 6;
#pragma omp taskwait
#pragma omp target exit data map(from : a)
  return is(6);
}
static int overrun(void) {
  int *p = a;
#pragma omp target teams distribute parallel for map(from : p[0 : 100])
  for (int i = 0; i <= 100; i++) p[i] = i;
  return 0;
}
#define C(f) {#f, f}
int main(int argc, char **argv) {
  struct { const char *name; int (*run)(void); } cases[] = {C(device), C(map), C(reduction), C(teams), C(library),
    C(print), C(usm), C(atomic), C(critical), C(dynamic), C(maths), C(nowait), C(overrun)};
  for (unsigned i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
    if (!strcmp(argv[1], "list")) puts(cases[i].name);
    else if (!strcmp(argv[1], cases[i].name)) { int ok = cases[i].run(); puts(ok ? "PASS" : "FAIL"); return !ok; }
}
#endif
