// What the memory tests share. Each takes the path of kernels.spvasm's binary, and a case's name.
#define _GNU_SOURCE
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GIVES(expected, call)                                                     \
  do {                                                                            \
    long got = (call);                                                            \
    if (got != (expected)) printf("line %d: %#lx\n", __LINE__, got), exit(3);     \
  } while (0)
#define OK(call) GIVES(0, call)
#define HOLDS(condition) GIVES(1, !!(condition))
#define REFUSED(code, call) GIVES(ZE_RESULT_ERROR_##code, call)
#define DESC(type, stype, ...) (&(type){ZE_STRUCTURE_TYPE_##stype, NULL, __VA_ARGS__})
#define CASE(name) else if (!strcmp(argv[2], name))

enum { PAGE = 64 << 10 };

ze_driver_handle_t driver;
ze_device_handle_t devices[8], device;
uint32_t device_count = 8;
ze_context_handle_t context;
// It is synchronous.
ze_command_list_handle_t list;
ze_module_handle_t module;

ze_context_handle_t new_context(void) {
  ze_context_handle_t made;
  OK(zeContextCreate(driver, DESC(ze_context_desc_t, CONTEXT_DESC), &made));
  return made;
}

ze_command_list_handle_t new_list(uint32_t ordinal, ze_command_queue_mode_t mode) {
  ze_command_list_handle_t made;
  OK(zeCommandListCreateImmediate(context, device,
                                  DESC(ze_command_queue_desc_t, COMMAND_QUEUE_DESC, ordinal, 0, 0, mode), &made));
  return made;
}

void start(const char *path) {
  static uint8_t code[1 << 16];
  setvbuf(stdout, NULL, _IONBF, 0);
  OK(zeInit(0));
  OK(zeDriverGet(&(uint32_t){1}, &driver));
  OK(zeDeviceGet(driver, &device_count, devices));
  device = devices[0], context = new_context();
  list = new_list(0, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  size_t size = fread(code, 1, sizeof code, fopen(path, "rb"));
  OK(zeModuleCreate(context, device, DESC(ze_module_desc_t, MODULE_DESC, 0, size, code), &module, NULL));
}

int finish(void) {
  OK(zeModuleDestroy(module));
  OK(zeCommandListDestroy(list));
  OK(zeContextDestroy(context));
  return !puts("PASS");
}

void *on_device(size_t size) {
  void *made;
  OK(zeMemAllocDevice(context, DESC(ze_device_mem_alloc_desc_t, DEVICE_MEM_ALLOC_DESC), size, 0, device, &made));
  return made;
}

void *on_host(size_t size, uint32_t flags) {
  void *made;
  OK(zeMemAllocHost(context, DESC(ze_host_mem_alloc_desc_t, HOST_MEM_ALLOC_DESC, flags), size, 0, &made));
  return made;
}

void release(volatile void *memory) { OK(zeMemFree(context, (void *)memory)); }

ze_physical_mem_handle_t physical(size_t size) {
  ze_physical_mem_handle_t made;
  OK(zePhysicalMemCreate(context, device, DESC(ze_physical_mem_desc_t, PHYSICAL_MEM_DESC, 0, size), &made));
  return made;
}

// It has two rows.
ze_image_desc_t image_of(uint32_t width, ze_image_format_layout_t layout) {
  return *DESC(ze_image_desc_t, IMAGE_DESC, ZE_IMAGE_FLAG_KERNEL_WRITE, ZE_IMAGE_TYPE_2D,
               {layout, ZE_IMAGE_FORMAT_TYPE_UINT, 0, 1, 2, 3}, width, 2, 1);
}

ze_image_handle_t new_image(uint32_t width) {
  ze_image_handle_t made;
  ze_image_desc_t desc = image_of(width, ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8);
  OK(zeImageCreate(context, device, &desc, &made));
  return made;
}

char *reserve(size_t size) {
  void *made;
  OK(zeVirtualMemReserve(context, NULL, size, &made));
  return made;
}

ze_result_t copy(volatile void *to, volatile void *from, size_t size) {
  return zeCommandListAppendMemoryCopy(list, (void *)to, (void *)from, size, NULL, 0, NULL);
}

ze_result_t fill(volatile void *to, int value, size_t size) {
  return zeCommandListAppendMemoryFill(list, (void *)to, &value, sizeof value, size, NULL, 0, NULL);
}

int fetch(volatile void *from) {
  int value;
  OK(copy(&value, from, sizeof value));
  return value;
}

ze_kernel_handle_t kernel(const char *name, volatile void *pointer, uint64_t number) {
  ze_kernel_handle_t made;
  OK(zeKernelCreate(module, DESC(ze_kernel_desc_t, KERNEL_DESC, 0, name), &made));
  OK(zeKernelSetArgumentValue(made, 0, sizeof pointer, &pointer));
  OK(zeKernelSetArgumentValue(made, 1, sizeof number, &number));
  return made;
}

ze_result_t launch(const char *name, volatile void *pointer, uint64_t number) {
  ze_kernel_handle_t made = kernel(name, pointer, number);
  ze_result_t result = zeCommandListAppendLaunchKernel(list, made, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL);
  OK(zeKernelDestroy(made));
  return result;
}
