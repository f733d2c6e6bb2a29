// The host program of bench/growth. Usage: growth ITEM N [MODULE]. Prints seconds and bytes.
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TRY(call)                                                \
  do {                                                           \
    ze_result_t code = call;                                     \
    if (code) fprintf(stderr, #call ": 0x%x\n", code), exit(1);  \
  } while (0)
#define DESC(type, stype, ...) &(type){ZE_STRUCTURE_TYPE_##stype, NULL, __VA_ARGS__}

static ze_driver_handle_t driver;
static ze_device_handle_t device;
static ze_context_handle_t context;
static const ze_group_count_t one_group = {1, 1, 1};
static double seconds_before, bytes_before;

static double seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static double peak_bytes(void) {
  char line[256];
  double kib = 0;
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %lf", &kib);
  fclose(status);
  return kib * 1024;
}

static void begin(void) { bytes_before = peak_bytes(), seconds_before = seconds(); }

static ze_context_handle_t new_context(void) {
  ze_context_handle_t made;
  TRY(zeContextCreate(driver, DESC(ze_context_desc_t, CONTEXT_DESC), &made));
  return made;
}

static void *allocate(ze_context_handle_t owner, size_t size) {
  void *memory;
  TRY(zeMemAllocHost(owner, DESC(ze_host_mem_alloc_desc_t, HOST_MEM_ALLOC_DESC), size, 0, &memory));
  return memset(memory, 0, size);
}

static ze_command_list_handle_t immediate_list(void) {
  ze_command_list_handle_t list;
  TRY(zeCommandListCreateImmediate(context, device, DESC(ze_command_queue_desc_t, COMMAND_QUEUE_DESC), &list));
  return list;
}

static ze_event_handle_t *events(int count) {
  ze_event_pool_handle_t pool;
  ze_event_handle_t *made = calloc(count, sizeof *made);
  TRY(zeEventPoolCreate(context, DESC(ze_event_pool_desc_t, EVENT_POOL_DESC, 1, count), 0, NULL, &pool));
  for (int i = 0; i < count; i++) TRY(zeEventCreate(pool, DESC(ze_event_desc_t, EVENT_DESC, i), &made[i]));
  return made;
}

static ze_kernel_handle_t kernel(const char *path, void *argument) {
  static uint8_t spirv[64 << 20];
  ze_module_handle_t module;
  ze_kernel_handle_t made;
  size_t size = fread(spirv, 1, sizeof spirv, fopen(path, "rb"));
  TRY(zeModuleCreate(context, device, DESC(ze_module_desc_t, MODULE_DESC, 0, size, spirv), &module, NULL));
  TRY(zeKernelCreate(module, DESC(ze_kernel_desc_t, KERNEL_DESC, 0, "k"), &made));
  TRY(zeKernelSetArgumentValue(made, 0, sizeof argument, &argument));
  return made;
}

static void loads(int n, const char *path) {
  uint64_t *values = allocate(context, n * sizeof *values);
  ze_event_handle_t done = *events(1);
  for (int i = 0; i < n; i++) values[i] = 2;
  begin();
  TRY(zeCommandListAppendLaunchKernel(immediate_list(), kernel(path, values), &one_group, done, 0, NULL));
  TRY(zeEventHostSynchronize(done, UINT64_MAX));
  TRY(values[0] != 2 * (uint64_t)n);
}

static void allocations(int n) {
  void **made = allocate(context, n * sizeof *made);
  begin();
  for (int i = 0; i < n; i++) made[i] = allocate(context, 64);
  for (int i = 0; i < n; i++) TRY(zeMemFree(context, made[i]));
}

static void contexts(int n) {
  ze_context_handle_t *made = calloc(n, sizeof *made);
  for (int i = 0; i < n; i++) allocate(made[i] = new_context(), 64);
  begin();
  for (int i = 0; i < n; i++) TRY(zeContextDestroy(made[i]));
}

static void queues(int n) {
  ze_event_handle_t *links = events(n + 1);
  int *values = allocate(context, (n + 1) * sizeof *values);
  values[0] = 7;
  begin();
  for (int i = 0; i < n; i++)
    TRY(zeCommandListAppendMemoryCopy(immediate_list(), values + i + 1, values + i, sizeof *values, links[i + 1], 1,
                                      &links[i]));
  TRY(zeEventHostSignal(links[0]));
  TRY(zeEventHostSynchronize(links[n], UINT64_MAX));
  TRY(values[n] != 7);
}

static void appends(int n, const char *path) {
  ze_command_list_handle_t list;
  ze_kernel_handle_t calling = kernel(path, allocate(context, 8));
  TRY(zeCommandListCreate(context, device, DESC(ze_command_list_desc_t, COMMAND_LIST_DESC), &list));
  begin();
  for (int i = 0; i < n; i++) TRY(zeCommandListAppendLaunchKernel(list, calling, &one_group, NULL, 0, NULL));
}

enum Order { IN_ORDER, UNORDERED, CHAINED };

// Fills, copies and launches by turns, with one wait at the end.
static void commands(int n, const char *path, enum Order order) {
  enum { IN_ORDER_FLAG = 2 };
  ze_command_list_handle_t list;
  ze_command_queue_desc_t *queue = DESC(ze_command_queue_desc_t, COMMAND_QUEUE_DESC, 0, 0, order ? 0 : IN_ORDER_FLAG);
  TRY(zeCommandListCreateImmediate(context, device, queue, &list));
  uint64_t *values = allocate(context, (n + 1) * sizeof *values), seven = 7;
  ze_kernel_handle_t touching = kernel(path, values);
  ze_event_handle_t *done = events(n + 1);
  begin();
  for (int i = 0; i < n; i++) {
    uint64_t *own = values + (order == IN_ORDER ? i / 3 : order == CHAINED ? i % 2 : i);
    int waits = order == CHAINED && i >= 2;
    ze_event_handle_t *before = waits ? &done[i - 2] : NULL;
    TRY(zeKernelSetArgumentValue(touching, 0, sizeof own, &own));
    if (i % 3 == 0) TRY(zeCommandListAppendMemoryFill(list, own, &seven, 8, 8, done[i], waits, before));
    if (i % 3 == 1) TRY(zeCommandListAppendMemoryCopy(list, own, values + n, 8, done[i], waits, before));
    if (i % 3 == 2) TRY(zeCommandListAppendLaunchKernel(list, touching, &one_group, done[i], waits, before));
  }
  TRY(zeCommandListAppendBarrier(list, done[n], 0, NULL));
  TRY(zeEventHostSynchronize(done[n], UINT64_MAX));
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  int n = atoi(argv[2]);
  TRY(zeInit(0));
  TRY(zeDriverGet(&(uint32_t){1}, &driver));
  TRY(zeDeviceGet(driver, &(uint32_t){1}, &device));
  context = new_context();
  if (!strcmp(argv[1], "loads")) loads(n, argv[3]);
  else if (!strcmp(argv[1], "allocations")) allocations(n);
  else if (!strcmp(argv[1], "contexts")) contexts(n);
  else if (!strcmp(argv[1], "queues")) queues(n);
  else if (!strcmp(argv[1], "appends")) appends(n, argv[3]);
  else if (!strcmp(argv[1], "commands")) commands(n, argv[3], IN_ORDER);
  else if (!strcmp(argv[1], "unordered")) commands(n, argv[3], UNORDERED);
  else if (!strcmp(argv[1], "chains")) commands(n, argv[3], CHAINED);
  else return 2;
  double spent = seconds() - seconds_before;
  printf("%f %.0f\n", spent, peak_bytes() - bytes_before);
}
