// Launches one kernel with the arguments that prelude.h describes, and reads its device memory back.
// usage: host MODULE.spv KERNEL
#include <string.h>

#include "../c/start.h"

enum { GROUP = 64, GROUPS = 4, NUMBERS = 1024 };

int main(int argc, char **argv) {
  static uint8_t spirv[1 << 22];
  FILE *file = argc == 3 ? fopen(argv[1], "rb") : 0;
  if (!file) return fprintf(stderr, "usage: host MODULE.spv KERNEL\n"), 2;

  open_device();
  ze_command_list_handle_t list = synchronous_list();

  int numbers[NUMBERS], one = 1;
  void *buffers[3];
  ze_device_mem_alloc_desc_t memory = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  ze_host_mem_alloc_desc_t host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  OK(zeMemAllocShared(context, &memory, &host, sizeof numbers, 64, device, &buffers[0]));
  for (int i = 1; i < 3; i++) OK(zeMemAllocDevice(context, &memory, sizeof numbers, 64, device, &buffers[i]));
  memset(buffers[0], 0, sizeof numbers);
  for (int i = 0; i < NUMBERS; i++) numbers[i] = i;
  OK(zeCommandListAppendMemoryCopy(list, buffers[1], numbers, sizeof numbers, 0, 0, 0));

  ze_module_handle_t module;
  ze_kernel_handle_t kernel;
  ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, 0, ZE_MODULE_FORMAT_IL_SPIRV, fread(spirv, 1, sizeof spirv, file), spirv};
  OK(zeModuleCreate(context, device, &desc, &module, 0));
  OK(zeKernelCreate(module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = argv[2]}, &kernel));
  OK(zeKernelSetGroupSize(kernel, GROUP, 1, 1));
  for (int i = 0; i < 3; i++) OK(zeKernelSetArgumentValue(kernel, i, sizeof *buffers, &buffers[i]));
  OK(zeKernelSetArgumentValue(kernel, 3, sizeof one, &one));
  OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){GROUPS, 1, 1}, 0, 0, 0));
  for (int i = 1; i < 3; i++) OK(zeCommandListAppendMemoryCopy(list, numbers, buffers[i], sizeof numbers, 0, 0, 0));
}
