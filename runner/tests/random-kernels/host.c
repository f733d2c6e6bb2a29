// Runs kernels in each launch shape. A kernel's name ends in its sub-group size.
//   host expect REFERENCE.so NAME...                 prints "NAME HASH NEEDED" from the reference
//   host run REFERENCE.so MODULE.spv NAME HASH...    prints "NAME agrees", or how Level Zero differs
#include <dlfcn.h>
#include <string.h>

#include "../c/start.h"
#include "reference.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Most groups end in a partial sub-group, and most offsets make the ids wrap in some type.
static const Shape shapes[] = {
    {{7, 3, 1}, {2, 2, 1}, 5, 19, 77},          {{1, 1, 1}, {3, 1, 1}, 0, 3, -1},
    {{8, 1, 1}, {3, 2, 1}, 112, 125, 1ul << 63}, {{24, 1, 1}, {3, 1, 1}, 0x7fffffd8, 0x7fffffff, 0xfffffffc},
    {{16, 3, 2}, {1, 1, 1}, 32760, 4, 250},     {{101, 1, 1}, {1, 1, 1}, 0xffffffc0, -9, -100},
    {{64, 1, 1}, {2, 1, 1}, 0, 100, 0x123456789abcdef},
};
static Buffers buffers = {.record = {200, 0xfffffff9, {-3, 126, 9}, 0x8000000000000123}};
static uint64_t results[COUNT(shapes)][OUTPUTS], expected[COUNT(shapes)][OUTPUTS];
static void *library;
static ze_command_list_handle_t list;

// Runs of equal values let neighbours agree, and edges lie among the rest.
static void fill_inputs(void) {
  const uint64_t edges[] = {0, 1, -1, INT64_MIN, INT64_MAX, 0x8000000080008080, 0x7fffffff7fff7f7f};
  const double specials[] = {0.0, -0.0, 1 / 0.0, -1 / 0.0, 0 / 0.0, 1e-40, 1e-310, 0.5, -2.5, 0x1p31, -0x1p31, 0x1p32, 0x1p63, 0x1p64, 3e9};
  uint64_t state = 1;
  for (int i = 0; i < INPUTS; i++) {
    if (i / 64 % 3 || i % 16 == 0) state = state * 6364136223846793005u + 1442695040888963407u;
    uint64_t bits = state ^ state >> 29;
    buffers.in[i] = bits % 5 ? bits >> (bits % 3 ? 0 : bits % 61) : edges[bits / 5 % COUNT(edges)];
    buffers.floats[i] = buffers.doubles[i] = bits % 7 ? (double)(int64_t)bits / (1ul << (20 + bits % 43)) : specials[bits / 7 % COUNT(specials)];
  }
}

static uint64_t hash(const uint64_t *words) {
  uint64_t h = 0;
  for (size_t i = 0; i < COUNT(shapes) * OUTPUTS; i++) h = ((h ^ h >> 31) + words[i]) * 0x9e3779b97f4a7c15;
  return h;
}

// Fills `expected`, and returns whether a piece that the device's version omits was needed.
static int expect(const char *name) {
  static uint64_t scratch[MOST_ITEMS];
  Buffers own = buffers;
  int was_needed = 0;
  memset(expected, 0, sizeof expected);
  for (size_t i = 0; i < COUNT(shapes); i++) {
    own.out = expected[i], own.scratch = scratch;
    was_needed |= run_reference(dlsym(library, name), atoi(strchr(name, '_') + 1), &shapes[i], &own);
  }
  return was_needed;
}

static ze_module_handle_t start(const char *path) {
  static uint8_t spirv[1 << 26];
  FILE *file = fopen(path, "rb");
  if (!file) perror(path), exit(2);
  open_device();
  list = synchronous_list();
  ze_host_mem_alloc_desc_t host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  OK(zeMemAllocHost(context, &host, 8 * INPUTS, 128, (void **)&buffers.in));
  OK(zeMemAllocHost(context, &host, 4 * INPUTS, 128, (void **)&buffers.floats));
  OK(zeMemAllocHost(context, &host, 8 * INPUTS, 128, (void **)&buffers.doubles));
  OK(zeMemAllocHost(context, &host, 8 * OUTPUTS, 128, (void **)&buffers.out));
  ze_device_mem_alloc_desc_t memory = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  OK(zeMemAllocDevice(context, &memory, 8 * MOST_ITEMS, 128, device, (void **)&buffers.scratch));

  ze_module_handle_t module;
  ze_module_build_log_handle_t log;
  ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, 0, ZE_MODULE_FORMAT_IL_SPIRV, fread(spirv, 1, sizeof spirv, file), spirv};
  if (zeModuleCreate(context, device, &desc, &module, &log)) {
    zeModuleBuildLogGetString(log, &(size_t){4096}, (char *)spirv);
    fprintf(stderr, "zeModuleCreate: %s\n", spirv), exit(2);
  }
  return module;
}

// Fills `results`. A launch that fails ends the process, since it may have lost the device.
static void run(ze_module_handle_t module, const char *name) {
  ze_kernel_handle_t kernel;
  OK(zeKernelCreate(module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name}, &kernel));
  void *pointers[] = {buffers.in, buffers.floats, buffers.doubles, buffers.out, buffers.out + SUMS, buffers.scratch};
  for (int i = 0; i < 6; i++) OK(zeKernelSetArgumentValue(kernel, i, 8, &pointers[i]));
  OK(zeKernelSetArgumentValue(kernel, 8, sizeof(Record), &buffers.record));
  OK(zeKernelSetArgumentValue(kernel, 9, 8 * MOST_IN_GROUP, 0));
  for (const Shape *s = shapes; s < shapes + COUNT(shapes); s++) {
    OK(zeKernelSetArgumentValue(kernel, 6, 4, &s->n));
    OK(zeKernelSetArgumentValue(kernel, 7, 8, &s->wide));
    OK(zeKernelSetGroupSize(kernel, s->size[0], s->size[1], s->size[2]));
    OK(zeKernelSetGlobalOffsetExp(kernel, s->offset, 0, 0));
    memset(buffers.out, 0, 8 * OUTPUTS);
    OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){s->count[0], s->count[1], 1}, 0, 0, 0));
    memcpy(results[s - shapes], buffers.out, 8 * OUTPUTS);
  }
  OK(zeKernelDestroy(kernel));
}

static void print_difference(const char *name) {
  expect(name);
  for (size_t i = 0; i < COUNT(shapes); i++)
    for (size_t at = 0; at < OUTPUTS; at++)
      if (results[i][at] != expected[i][at]) {
        printf("%s differs: in shape %zu word %zu is %#lx, not %#lx\n", name, i, at, results[i][at], expected[i][at]);
        return;
      }
  printf("%s has a stale hash\n", name);
}

int main(int argc, char **argv) {
  if (argc < 4) return fprintf(stderr, "usage: host expect|run REFERENCE.so ...\n"), 2;
  if (!(library = dlopen(argv[2], RTLD_NOW))) return fprintf(stderr, "%s\n", dlerror()), 2;
  setlinebuf(stdout);
  if (!strcmp(argv[1], "expect")) {
    buffers.in = malloc(8 * INPUTS), buffers.floats = malloc(4 * INPUTS), buffers.doubles = malloc(8 * INPUTS);
    fill_inputs();
    for (int i = 3; i < argc; i++) {
      int was_needed = expect(argv[i]);
      printf("%s %lx %d\n", argv[i], hash((uint64_t *)expected), was_needed);
    }
    return 0;
  }
  ze_module_handle_t module = start(argv[3]);
  fill_inputs();
  for (int i = 4; i + 1 < argc; i += 2) {
    run(module, argv[i]);
    if (hash((uint64_t *)results) == strtoull(argv[i + 1], 0, 16)) printf("%s agrees\n", argv[i]);
    else print_difference(argv[i]);
  }
}
