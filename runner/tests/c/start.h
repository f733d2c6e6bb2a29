// How the tests' C programs start: the first device, and a context on it.
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>

#define OK(call) do { int e_ = (call); if (e_) { fprintf(stderr, "%s: %#x\n", #call, e_); exit(2); } } while (0)

static ze_device_handle_t device;
static ze_context_handle_t context;

static inline void open_device(void) {
  ze_driver_handle_t driver;
  OK(zeInit(0));
  OK(zeDriverGet(&(uint32_t){1}, &driver));
  OK(zeDeviceGet(driver, &(uint32_t){1}, &device));
  OK(zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
}

static inline ze_command_list_handle_t synchronous_list(void) {
  ze_command_queue_desc_t queue = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
  ze_command_list_handle_t list;
  OK(zeCommandListCreateImmediate(context, device, &queue, &list));
  return list;
}
