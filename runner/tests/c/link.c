// Links the SPIR-V files in the arguments, prints the result and the log, and creates `k_imp`.
#include <unistd.h>

#include "start.h"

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

  open_device();
  ze_module_program_exp_desc_t program = {ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, NULL,
                                          argc - 1, sizes, inputs};
  ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, &program, ZE_MODULE_FORMAT_IL_SPIRV};
  ze_module_handle_t module;
  ze_module_build_log_handle_t log;
  ze_result_t result = zeModuleCreate(context, device, &desc, &module, &log);
  char text[MAX_BYTES];
  OK(zeModuleBuildLogGetString(log, &(size_t){sizeof text}, text));
  if (result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE) return printf("BUILD_FAILURE\n%s", text), 1;
  OK(result);

  ze_kernel_handle_t kernel;
  ze_kernel_desc_t wanted = {ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "k_imp"};
  OK(zeKernelCreate(module, &wanted, &kernel));
  OK(zeKernelGetName(kernel, &(size_t){sizeof text}, text));
  printf("created %s\n", text);
}
