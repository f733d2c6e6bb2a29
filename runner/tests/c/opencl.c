// Builds OpenCL C on the simulator's OpenCL device and runs it through Level Zero, as libraries do.
// Takes the path of any SPIR-V module, and a case's name.
#include "memory/gpu.h"
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

static const char *SOURCE =
    "kernel void scale(global ulong *p, ulong n) {\n"
    "  intel_sub_group_block_write_ul(p, FACTOR * n + intel_sub_group_block_read_ul(p));\n"
    "}\n"
    "kernel void sgemm_kernel(global int *p, ulong n) { p[0] = p[n]; }\n"
    "kernel void straddle(global int *p, ulong n) { int4 v = vload4(0, p + n); p[0] = v.x + v.y; }\n"
    "kernel void spill(global int *p, ulong n) {\n"
    "  volatile local int cells[16];\n"
    "  p[1] = cells[3], cells[3] = 9, cells[n] = 5, p[0] = cells[n];\n"
    "}\n"
    "kernel void carry(global ulong *p, ulong from) { p[0] = *(global int *)from; }\n";

static cl_platform_id platforms[16];
static cl_device_id twin;
static cl_context compiling;

static cl_uint count_platforms(void) {
  cl_uint count = 0;
  clGetPlatformIDs(16, platforms, &count);
  return count;
}

static cl_program program_of(const char *source) {
  cl_int status;
  cl_program program = clCreateProgramWithSource(compiling, 1, &source, NULL, &status);
  OK(status);
  return program;
}

static void load(void) {
  size_t size;
  cl_program program = program_of(SOURCE);
  OK(clBuildProgram(program, 1, &twin, "-D FACTOR=3 -cl-mad-enable", NULL, NULL));
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  uint8_t *binary = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  OK(clReleaseProgram(program));
  OK(zeModuleCreate(context, device, DESC(ze_module_desc_t, MODULE_DESC, ZE_MODULE_FORMAT_NATIVE, size, binary),
                    &module, NULL));
  free(binary);
}

static void fails_with(cl_int status, const char *source, const char *options, const char *text) {
  char log[4096];
  cl_program program = program_of(source);
  GIVES(status, clBuildProgram(program, 0, NULL, options, NULL, NULL));
  OK(clGetProgramBuildInfo(program, twin, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  HOLDS(strstr(log, text));
}

int main(int argc, char **argv) {
  cl_uint others = count_platforms(), found, clock;
  cl_int status;
  start(argv[1]);
  if (!strcmp(argv[2], "absent")) return count_platforms() != others || finish();
  GIVES(others + 1, count_platforms());
  GIVES(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platforms[others], CL_DEVICE_TYPE_ALL, 1, &twin, &found));
  OK(clGetDeviceIDs(platforms[others], CL_DEVICE_TYPE_GPU, 1, &twin, &found));
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platforms[others], 0};
  compiling = clCreateContext(properties, 1, &twin, NULL, NULL, &status);
  OK(status);
  int *p = on_host(64, 0);

  if (0) {
  } CASE("twin") {
    ze_device_properties_t own = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    OK(zeDeviceGetProperties(device, &own));
    OK(clGetDeviceInfo(twin, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof clock, &clock, NULL));
    HOLDS(found == device_count && clock == own.coreClockRate);
    GIVES(CL_INVALID_VALUE, clGetDeviceInfo(twin, CL_DEVICE_NAME, 1, &clock, NULL));
    HOLDS(!clCreateCommandQueueWithProperties(compiling, twin, NULL, &status) && status == CL_INVALID_OPERATION);
    fails_with(CL_BUILD_PROGRAM_FAILURE, "kernel void k() {\n nothing; }", NULL, "program.cl:2:2: error");
    fails_with(CL_INVALID_BUILD_OPTIONS, "", "-o file", "`-o`");
    load();
    p[0] = 1;
    OK(launch("scale", p, 4));
    GIVES(13, p[0]);
  } CASE("no-compiler") {
    fails_with(CL_COMPILER_NOT_AVAILABLE, SOURCE, NULL, "llvm-spirv");
  } CASE("namesake") {
    load();
    launch("sgemm_kernel", p, 16);
  } CASE("freed-before") {
    load();
    void *freed = on_device(64);
    release(freed);
    launch("carry", p, (uintptr_t)freed);
  } CASE("suppressed") {
    load();
    p[14] = 20, p[15] = 3;
    OK(launch("straddle", p, 14));
    GIVES(23, p[0]);
    for (int turn = 0; turn < 4; turn++) {
      OK(launch("spill", p, 100));
      HOLDS(p[0] == 5 && p[1] == 0);
    }

    ze_event_pool_handle_t pool;
    ze_event_handle_t gate, done;
    OK(zeEventPoolCreate(context, DESC(ze_event_pool_desc_t, EVENT_POOL_DESC, 1, 2), 0, NULL, &pool));
    OK(zeEventCreate(pool, DESC(ze_event_desc_t, EVENT_DESC, 0), &gate));
    OK(zeEventCreate(pool, DESC(ze_event_desc_t, EVENT_DESC, 1), &done));
    void *large = on_device(8 << 20);
    OK(fill(large, 77, 64));
    OK(zeCommandListAppendLaunchKernel(new_list(0, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS),
                                       kernel("carry", p, (uintptr_t)large), &(ze_group_count_t){1, 1, 1}, done, 1,
                                       &gate));
    release(large);
    OK(zeEventHostSignal(gate));
    OK(zeEventHostSynchronize(done, UINT64_MAX));
    GIVES(77, p[0]);
  }
  OK(clReleaseContext(compiling));
  return finish();
}
