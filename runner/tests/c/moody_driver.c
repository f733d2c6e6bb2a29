// Linked against the simulator, this is a driver whose zeModuleCreate goes wrong for a program
// descriptor. With MOOD=hang it never returns; otherwise it fails in every third process that
// counts itself in the file that MOOD names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <level_zero/ze_ddi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ze_pfnModuleCreate_t sound;

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_module_desc_t *desc, ze_module_handle_t *module,
                          ze_module_build_log_handle_t *log) {
  if (desc->pNext) {
    while (!strcmp(getenv("MOOD"), "hang")) pause();
    FILE *count = fopen(getenv("MOOD"), "a");
    fputc('.', count);
    long runs = ftell(count);
    fclose(count);
    if (runs % 3 == 0) return ZE_RESULT_ERROR_UNKNOWN;
  }
  return sound(context, device, desc, module, log);
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t *table) {
  ze_pfnGetModuleProcAddrTable_t next = dlsym(RTLD_NEXT, "zeGetModuleProcAddrTable");
  ze_result_t result = next(version, table);
  sound = table->pfnCreate, table->pfnCreate = create;
  return result;
}
