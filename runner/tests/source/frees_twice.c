#include <level_zero/ze_api.h>

int main(void) {
  ze_driver_handle_t driver;
  ze_context_handle_t context;
  void *memory;
  zeInit(0);
  zeDriverGet(&(uint32_t){1}, &driver);
  zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context);
  zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, 64, 8, &memory);
  zeMemFree(context, memory);
  zeMemFree(context, memory);
}
