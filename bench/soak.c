// Creates, launches and destroys everything, over and over, and fails if memory does not stay flat.
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRY(call)                                                \
  do {                                                           \
    ze_result_t code = call;                                     \
    if (code) fprintf(stderr, #call ": 0x%x\n", code), exit(1);  \
  } while (0)
#define DESC(type, stype, ...) &(type){ZE_STRUCTURE_TYPE_##stype, NULL, __VA_ARGS__}

enum { MARK = 0x5a5a0001, SAMPLES = 5, ALLOWED_GROWTH_KIB = 1024 };

static ze_driver_handle_t driver;
static ze_device_handle_t device;

static void cycle(const uint32_t *spirv, size_t size, uint32_t expected) {
  ze_context_handle_t context;
  ze_module_handle_t module;
  ze_kernel_handle_t kernel;
  ze_command_list_handle_t list;
  ze_event_pool_handle_t pool;
  ze_event_handle_t event;
  void *out;
  TRY(zeContextCreate(driver, DESC(ze_context_desc_t, CONTEXT_DESC), &context));
  TRY(zeModuleCreate(context, device,
                     DESC(ze_module_desc_t, MODULE_DESC, 0, size, (const uint8_t *)spirv), &module,
                     NULL));
  TRY(zeKernelCreate(module, DESC(ze_kernel_desc_t, KERNEL_DESC, 0, "ka"), &kernel));
  TRY(zeCommandListCreateImmediate(context, device,
                                   DESC(ze_command_queue_desc_t, COMMAND_QUEUE_DESC), &list));
  TRY(zeEventPoolCreate(context, DESC(ze_event_pool_desc_t, EVENT_POOL_DESC, 1, 1), 0, NULL, &pool));
  TRY(zeEventCreate(pool, DESC(ze_event_desc_t, EVENT_DESC), &event));
  TRY(zeMemAllocHost(context, DESC(ze_host_mem_alloc_desc_t, HOST_MEM_ALLOC_DESC),
                     expected % 2 ? 256 : 1 << 20, 0, &out));

  TRY(zeKernelSetArgumentValue(kernel, 0, sizeof out, &out));
  TRY(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){64, 1, 1}, event, 0, NULL));
  TRY(zeEventHostSynchronize(event, UINT64_MAX));
  TRY(*(uint32_t *)out != expected);

  TRY(zeMemFree(context, out));
  TRY(zeEventDestroy(event));
  TRY(zeEventPoolDestroy(pool));
  TRY(zeCommandListDestroy(list));
  TRY(zeKernelDestroy(kernel));
  TRY(zeModuleDestroy(module));
  TRY(zeContextDestroy(context));
}

static long resident_kib(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  TRY(fscanf(file, "%*d %ld", &pages) != 1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

int main(int argc, char **argv) {
  static uint32_t spirv[1024];
  size_t size = fread(spirv, 1, sizeof spirv, fopen(argv[1], "rb"));
  uint32_t *constant = spirv, cycles = atoi(argv[2]), one = 1;
  while (*constant != MARK) ++constant;
  TRY(zeInit(0));
  TRY(zeDriverGet(&one, &driver));
  TRY(zeDeviceGet(driver, &one, &device));

  long resident[SAMPLES];
  for (int sample = 0; sample < SAMPLES; ++sample) {
    // Each module differs from the last, so that each is compiled.
    for (uint32_t turn = 0; turn < cycles / SAMPLES; ++turn) cycle(spirv, size, ++*constant);
    resident[sample] = resident_kib();
    printf("%7u cycles: %ld KiB resident\n", *constant - MARK, resident[sample]);
  }
  // By the first sample, the quarantine of freed allocations has filled.
  long growth = resident[SAMPLES - 1] - resident[0];
  printf("growth after the first sample: %ld KiB\n", growth);
  return growth > ALLOWED_GROWTH_KIB;
}
