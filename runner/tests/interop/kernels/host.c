// Runs the kernels k0, k1, ... on fixed inputs and prints each one's output as a line, through
// OpenCL from source (-DOPENCL) or through Level Zero from SPIR-V.
// usage: host FILE COUNT
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The group is no multiple of a sub-group. The last two outputs are counters that all items share.
enum { GROUP = 24, ITEMS = 3 * GROUP, INPUTS = 256, OUTPUTS = ITEMS + 2 };
static uint64_t input[INPUTS], output[OUTPUTS];

#ifdef OPENCL
#define OK(call) do { int e_ = (call); if (e_) { fprintf(stderr, "%s: %#x\n", #call, e_); exit(2); } } while (0)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void build(const char *source, size_t size) {
  cl_platform_id platform;
  cl_device_id device;
  OK(clGetPlatformIDs(1, &platform, 0));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0));
  context = clCreateContext(0, 1, &device, 0, 0, 0);
  queue = clCreateCommandQueue(context, device, 0, 0);
  program = clCreateProgramWithSource(context, 1, &source, &size, 0);
  OK(clBuildProgram(program, 1, &device, "-w -cl-fp32-correctly-rounded-divide-sqrt", 0, 0));
}

static void run(const char *name) {
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof input, input, 0);
  cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof output, output, 0);
  cl_kernel kernel = clCreateKernel(program, name, 0);
  OK(clSetKernelArg(kernel, 0, sizeof in, &in));
  OK(clSetKernelArg(kernel, 1, sizeof out, &out));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, 0, &(size_t){ITEMS}, &(size_t){GROUP}, 0, 0, 0));
  OK(clEnqueueReadBuffer(queue, out, 1, 0, sizeof output, output, 0, 0, 0));
}
#else
#include "../../c/start.h"
static ze_command_list_handle_t list;
static ze_module_handle_t module;
static void *in, *out;

static void build(const char *spirv, size_t size) {
  open_device();
  list = synchronous_list();
  ze_host_mem_alloc_desc_t memory = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  OK(zeMemAllocHost(context, &memory, sizeof input, 128, &in));
  OK(zeMemAllocHost(context, &memory, sizeof output, 128, &out));
  ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, 0, ZE_MODULE_FORMAT_IL_SPIRV, size, (const uint8_t *)spirv};
  OK(zeModuleCreate(context, device, &desc, &module, 0));
}

static void run(const char *name) {
  ze_kernel_handle_t kernel;
  memcpy(in, input, sizeof input);
  memcpy(out, output, sizeof output);
  OK(zeKernelCreate(module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name}, &kernel));
  OK(zeKernelSetGroupSize(kernel, GROUP, 1, 1));
  OK(zeKernelSetArgumentValue(kernel, 0, sizeof in, &in));
  OK(zeKernelSetArgumentValue(kernel, 1, sizeof out, &out));
  OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){ITEMS / GROUP, 1, 1}, 0, 0, 0));
  memcpy(output, out, sizeof output);
}
#endif

int main(int argc, char **argv) {
  static char program[1 << 24];
  FILE *file = argc == 3 ? fopen(argv[1], "rb") : 0;
  if (!file) return fprintf(stderr, "usage: host FILE COUNT\n"), 2;
  build(program, fread(program, 1, sizeof program, file));

  const uint64_t edges[] = {0, 1, -1, INT64_MIN, INT64_MAX, 0x8000000080008080, 0x7fffffff7fff7f7f};
  uint64_t state = 1;
  for (int i = 0; i < INPUTS; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    input[i] = i % 4 ? (state ^ state >> 29) >> (i % 3 ? 0 : i % 61) : edges[i / 4 % 7];
  }
  for (int k = 0; k < atoi(argv[2]); k++) {
    char name[16];
    sprintf(name, "k%d", k);
    memset(output, 0, sizeof output);
    run(name);
    for (int i = 0; i < OUTPUTS; i++) printf("%lx%c", output[i], i + 1 < OUTPUTS ? ' ' : '\n');
  }
}
