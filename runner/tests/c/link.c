// Links the SPIR-V files in the arguments, prints the result and the log, and creates `k_imp`.
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <unistd.h>

#define TRY(call)                                                 \
  do {                                                            \
    ze_result_t code = call;                                      \
    if (code) return fprintf(stderr, #call ": 0x%x\n", code), 2;  \
  } while (0)

enum { MAX_INPUTS = 4, MAX_BYTES = 4096 };

int main(int argc, char **argv) {
  alarm(120);
  static uint8_t files[MAX_INPUTS][MAX_BYTES];
  const uint8_t *inputs[MAX_INPUTS];
  size_t sizes[MAX_INPUTS];
  for (int i = 0; i < argc - 1; ++i) {
    inputs[i] = files[i];
    sizes[i] = fread(files[i], 1, MAX_BYTES, fopen(argv[i + 1], "rb"));
  }

  uint32_t one = 1;
  ze_driver_handle_t driver;
  ze_device_handle_t device;
  ze_context_handle_t context;
  TRY(zeInit(0));
  TRY(zeDriverGet(&one, &driver));
  TRY(zeDeviceGet(driver, &one, &device));
  TRY(zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));

  ze_module_program_exp_desc_t program = {ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, NULL,
                                          argc - 1, sizes, inputs};
  ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, &program, ZE_MODULE_FORMAT_IL_SPIRV};
  ze_module_handle_t module;
  ze_module_build_log_handle_t log;
  ze_result_t result = zeModuleCreate(context, device, &desc, &module, &log);
  char text[MAX_BYTES];
  TRY(zeModuleBuildLogGetString(log, &(size_t){sizeof text}, text));
  if (result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE) return printf("BUILD_FAILURE\n%s", text), 1;
  TRY(result);

  ze_kernel_handle_t kernel;
  ze_kernel_desc_t wanted = {ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "k_imp"};
  TRY(zeKernelCreate(module, &wanted, &kernel));
  TRY(zeKernelGetName(kernel, &(size_t){sizeof text}, text));
  printf("created %s\n", text);
}
