// Links two SPIR-V files, the first with constant 7 set, and launches `scale` three times: twice
// from one list, then from an immediate one. A third argument makes the last launch overrun,
// and a fourth ignores how that ends.
#include "start.h"

enum { COUNT = 64, GROUP = 8, MAX_BYTES = 4096 };

int main(int argc, char **argv) {
  static uint8_t files[2][MAX_BYTES];
  const uint8_t *inputs[] = {files[0], files[1]};
  size_t sizes[2];
  for (int i = 0; i < 2; ++i) sizes[i] = fread(files[i], 1, MAX_BYTES, fopen(argv[i + 1], "rb"));

  open_device();
  uint32_t id = 7, value = 5;
  const ze_module_constants_t *constants[] = {
      &(ze_module_constants_t){1, &id, (const void *[]){&value}}, NULL};
  ze_module_program_exp_desc_t program = {
      ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, NULL, 2, sizes, inputs, NULL, constants};
  ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, &program, ZE_MODULE_FORMAT_IL_SPIRV};
  ze_kernel_desc_t wanted = {ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "scale"};
  ze_module_handle_t module;
  ze_kernel_handle_t kernel;
  OK(zeModuleCreate(context, device, &desc, &module, NULL));
  OK(zeKernelCreate(module, &wanted, &kernel));

  ze_host_mem_alloc_desc_t host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  uint32_t *data, **box;
  OK(zeMemAllocHost(context, &host, (COUNT + 1) * sizeof *data, 0, (void **)&data));
  OK(zeMemAllocHost(context, &host, sizeof *box, 0, (void **)&box));
  for (int i = 0; i <= COUNT; ++i) data[i] = i;
  *box = data + 1;
  OK(zeKernelSetArgumentValue(kernel, 0, sizeof box, &box));
  OK(zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST));
  OK(zeKernelSetGroupSize(kernel, GROUP, 1, 1));

  ze_group_count_t groups = {COUNT / GROUP, 1, 1};
  ze_command_queue_desc_t at_once = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
  ze_command_list_desc_t plain = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  ze_command_queue_handle_t queue;
  ze_command_list_handle_t list, immediate;
  OK(zeCommandQueueCreate(context, device, &at_once, &queue));
  OK(zeCommandListCreate(context, device, &plain, &list));
  OK(zeCommandListAppendLaunchKernel(list, kernel, &groups, NULL, 0, NULL));
  OK(zeCommandListClose(list));
  for (int i = 0; i < 2; ++i) OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
  groups.groupCountX += argc > 3;
  OK(zeCommandListCreateImmediate(context, device, &at_once, &immediate));
  ze_result_t last = zeCommandListAppendLaunchKernel(immediate, kernel, &groups, NULL, 0, NULL);
  if (argc > 4) return 0;
  OK(last);

  for (int i = 0; i <= COUNT; ++i)
    if (data[i] != 27u * i) return printf("FAIL: data[%d] is %u\n", i, data[i]), 1;
  puts("PASS");
}
