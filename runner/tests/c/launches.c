// Links two SPIR-V files, the first with constant 7 set, and launches `scale` three times: twice
// from one list, then from an immediate one. A third argument makes the last launch overrun,
// and a fourth ignores how that ends.
#include <level_zero/ze_api.h>
#include <stdio.h>

#define TRY(call)                                                 \
  do {                                                            \
    ze_result_t code = call;                                      \
    if (code) return fprintf(stderr, #call ": 0x%x\n", code), 2;  \
  } while (0)

enum { COUNT = 64, GROUP = 8, MAX_BYTES = 4096 };

int main(int argc, char **argv) {
  static uint8_t files[2][MAX_BYTES];
  const uint8_t *inputs[] = {files[0], files[1]};
  size_t sizes[2];
  for (int i = 0; i < 2; ++i) sizes[i] = fread(files[i], 1, MAX_BYTES, fopen(argv[i + 1], "rb"));

  uint32_t one = 1, id = 7, value = 5;
  ze_driver_handle_t driver;
  ze_device_handle_t device;
  ze_context_handle_t context;
  TRY(zeInit(0));
  TRY(zeDriverGet(&one, &driver));
  TRY(zeDeviceGet(driver, &one, &device));
  TRY(zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));

  const ze_module_constants_t *constants[] = {
      &(ze_module_constants_t){1, &id, (const void *[]){&value}}, NULL};
  ze_module_program_exp_desc_t program = {
      ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, NULL, 2, sizes, inputs, NULL, constants};
  ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, &program, ZE_MODULE_FORMAT_IL_SPIRV};
  ze_kernel_desc_t wanted = {ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "scale"};
  ze_module_handle_t module;
  ze_kernel_handle_t kernel;
  TRY(zeModuleCreate(context, device, &desc, &module, NULL));
  TRY(zeKernelCreate(module, &wanted, &kernel));

  ze_host_mem_alloc_desc_t host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  uint32_t *data, **box;
  TRY(zeMemAllocHost(context, &host, (COUNT + 1) * sizeof *data, 0, (void **)&data));
  TRY(zeMemAllocHost(context, &host, sizeof *box, 0, (void **)&box));
  for (int i = 0; i <= COUNT; ++i) data[i] = i;
  *box = data + 1;
  TRY(zeKernelSetArgumentValue(kernel, 0, sizeof box, &box));
  TRY(zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST));
  TRY(zeKernelSetGroupSize(kernel, GROUP, 1, 1));

  ze_group_count_t groups = {COUNT / GROUP, 1, 1};
  ze_command_queue_desc_t at_once = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
  ze_command_list_desc_t plain = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  ze_command_queue_handle_t queue;
  ze_command_list_handle_t list, immediate;
  TRY(zeCommandQueueCreate(context, device, &at_once, &queue));
  TRY(zeCommandListCreate(context, device, &plain, &list));
  TRY(zeCommandListAppendLaunchKernel(list, kernel, &groups, NULL, 0, NULL));
  TRY(zeCommandListClose(list));
  for (int i = 0; i < 2; ++i) TRY(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
  groups.groupCountX += argc > 3;
  TRY(zeCommandListCreateImmediate(context, device, &at_once, &immediate));
  ze_result_t last = zeCommandListAppendLaunchKernel(immediate, kernel, &groups, NULL, 0, NULL);
  if (argc > 4) return 0;
  TRY(last);

  for (int i = 0; i <= COUNT; ++i)
    if (data[i] != 27u * i) return printf("FAIL: data[%d] is %u\n", i, data[i]), 1;
  puts("PASS");
}
