// Usage: features MODULE CASE. Each case prints PASS.
#include "gpu.h"
#include <level_zero/zes_api.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#define NO_ACCESS ZE_MEMORY_ACCESS_ATTRIBUTE_NONE
#define READ_WRITE ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE
#define READ_ONLY ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY

static int to_peer, from_peer;

// Forks before either process has started the driver. Returns the child's id, or 0 in the child.
static pid_t split(void) {
  int down[2], up[2];
  OK(pipe(down) || pipe(up));
  pid_t child = fork();
  to_peer = child ? down[1] : up[1], from_peer = child ? up[0] : down[0];
  close(child ? down[0] : up[0]), close(child ? up[1] : down[1]);
  return child;
}

static void send_handle(void *memory) {
  ze_ipc_mem_handle_t handle;
  OK(zeMemGetIpcHandle(context, memory, &handle));
  GIVES(sizeof handle, write(to_peer, &handle, sizeof handle));
}

static ze_ipc_mem_handle_t receive_handle(void) {
  ze_ipc_mem_handle_t handle;
  GIVES(sizeof handle, read(from_peer, &handle, sizeof handle));
  return handle;
}

static int *open_handle(ze_ipc_mem_handle_t handle) {
  void *opened;
  OK(zeMemOpenIpcHandle(context, device, handle, 0, &opened));
  return opened;
}

static void join(pid_t child) {
  int status;
  waitpid(child, &status, 0);
  OK(status);
}

// The child sees the parent's values in each kind of memory, and the parent then sees the child's.
static void ipc(pid_t child) {
  enum { KINDS = 6 };
  if (!child) {
    for (int i = 0; i < KINDS; i++) {
      int *opened = open_handle(receive_handle());
      GIVES(100 + i, fetch(opened + 15));
      OK(launch("store", opened, 3));
      OK(zeMemCloseIpcHandle(context, opened));
    }
    _exit(0);
  }
  int *memory[KINDS] = {on_device(64), on_device(5 << 20), on_host(100, 0), (int *)reserve(PAGE)};
  OK(zeVirtualMemMap(context, memory[3], PAGE, physical(2 * PAGE), PAGE, READ_WRITE));
  // Beyond a few thousand, small allocations share their pages.
  for (int i = 0; i < 3000; i++) memory[4] = memory[5], memory[5] = on_device(64);
  for (int i = 0; i < KINDS; i++) OK(fill(memory[i], 100 + i, 64));
  for (int i = 0; i < KINDS; i++) send_handle(memory[i]);
  join(child);
  for (int i = 0; i < KINDS; i++) HOLDS(fetch(memory[i] + 3) == 7 && fetch(memory[i] + 4) == 100 + i);
}

static void ipc_peer_dies(pid_t child) {
  if (!child) {
    int *memory = on_device(64);
    OK(fill(memory, 42, 64));
    send_handle(memory);
    pause();
  }
  ze_ipc_mem_handle_t handle = receive_handle();
  int *opened = open_handle(handle);
  kill(child, SIGKILL), waitpid(child, NULL, 0);
  GIVES(42, fetch(opened));
  OK(zeMemCloseIpcHandle(context, opened));
  REFUSED(INVALID_ARGUMENT, zeMemOpenIpcHandle(context, device, handle, 0, &(void *){0}));
  REFUSED(INVALID_ARGUMENT, zeMemOpenIpcHandle(context, device, (ze_ipc_mem_handle_t){{0}}, 0, &(void *){0}));
}

// No write is lost when memory is first shared under a running kernel.
static void ipc_while_running(void) {
  enum { TIMES = 3000000 };
  ze_command_queue_handle_t queue;
  ze_command_list_handle_t work;
  ze_ipc_mem_handle_t handle;
  volatile int *counter = on_host(8 << 20, 0);
  OK(zeCommandQueueCreate(context, device, DESC(ze_command_queue_desc_t, COMMAND_QUEUE_DESC), &queue));
  OK(zeCommandListCreate(context, device, DESC(ze_command_list_desc_t, COMMAND_LIST_DESC), &work));
  OK(zeCommandListAppendLaunchKernel(work, kernel("repeat", counter, TIMES), &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
  OK(zeCommandListClose(work));
  OK(zeCommandQueueExecuteCommandLists(queue, 1, &work, NULL));
  while (!*counter) {}
  OK(zeMemGetIpcHandle(context, (void *)counter, &handle));
  OK(zeCommandQueueSynchronize(queue, UINT64_MAX));
  GIVES(TIMES, *open_handle(handle));
}

static void descriptors(void) {
  ze_external_memory_export_fd_t exported = {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD, NULL, ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF};
  ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  void *first, *second;
  int value;
  desc.pNext = DESC(ze_external_memory_export_desc_t, EXTERNAL_MEMORY_EXPORT_DESC, exported.flags);
  OK(zeMemAllocDevice(context, &desc, 100, 0, device, &first));
  OK(zeMemGetAllocProperties(context, first, &(ze_memory_allocation_properties_t){ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, &exported}, NULL));
  desc.pNext = DESC(ze_external_memory_import_fd_t, EXTERNAL_MEMORY_IMPORT_FD, exported.flags, exported.fd);
  REFUSED(INVALID_ARGUMENT, zeMemAllocDevice(context, &desc, 1 << 20, 0, device, &second));
  OK(zeMemAllocDevice(context, &desc, 100, 0, device, &second));
  OK(launch("store", second, 2));
  HOLDS(pread(exported.fd, &value, 4, 8) == 4 && value == 7 && fetch((int *)first + 2) == 7);
  // The program closes the descriptor, and its number comes to mean something else.
  OK(close(exported.fd));
  GIVES(exported.fd, dup2(1, exported.fd));
  release(first);
  HOLDS(fetch((int *)second + 2) == 7 && write(exported.fd, "", 0) == 0);
}

static void virtual_memory(void) {
  const size_t huge = 16ull << 40, far = 15ull << 40;
  ze_memory_access_attribute_t access;
  size_t alike;
  char *range = reserve(huge);
  ze_physical_mem_handle_t pair = physical(2 * PAGE);
  OK(zeVirtualMemMap(context, range, PAGE, pair, PAGE, READ_WRITE));
  OK(zeVirtualMemMap(context, range + PAGE, PAGE, pair, 0, READ_WRITE));
  OK(zeVirtualMemMap(context, range + far, 2 * PAGE, pair, 0, READ_WRITE));
  OK(fill(range + PAGE - 4, 5, 8));
  HOLDS(fetch(range + far) == 5 && fetch(range + far + 2 * PAGE - 4) == 5);
  OK(launch("store", range, far / 4 + 1));
  GIVES(7, fetch(range + PAGE + 4));

  OK(zeVirtualMemSetAccessAttribute(context, range + PAGE, PAGE, READ_ONLY));
  OK(zeVirtualMemGetAccessAttribute(context, range + PAGE, 8 * PAGE, &access, &alike));
  HOLDS(access == READ_ONLY && alike == PAGE && fetch(range + PAGE) == 5);
  OK(zeVirtualMemGetAccessAttribute(context, range + 2 * PAGE, far, &access, &alike));
  HOLDS(access == NO_ACCESS && alike == far - 2 * PAGE);

  REFUSED(INVALID_ARGUMENT, zeVirtualMemMap(context, range, PAGE, pair, 0, READ_WRITE));
  REFUSED(INVALID_ARGUMENT, zeVirtualMemMap(context, range + 4 * PAGE, 2 * PAGE, pair, PAGE, READ_WRITE));
  REFUSED(INVALID_ARGUMENT, zeVirtualMemMap(context, range + huge - PAGE, 2 * PAGE, pair, 0, READ_WRITE));
  REFUSED(UNSUPPORTED_ALIGNMENT, zeVirtualMemMap(context, range + 4096, PAGE, pair, 0, READ_WRITE));
  REFUSED(UNSUPPORTED_SIZE, zeVirtualMemUnmap(context, range, 100));
  REFUSED(INVALID_ARGUMENT, zeVirtualMemFree(context, range, PAGE));

  // The contents outlive their mappings, and the addresses can be had again.
  OK(zeVirtualMemFree(context, range, huge));
  void *again;
  OK(zeVirtualMemReserve(context, range, PAGE, &again));
  OK(zeVirtualMemMap(context, again, PAGE, pair, 0, READ_ONLY));
  HOLDS(again == range && fetch(range + 4) == 7);
}

static void many_pages(void) {
  enum { PAGES = 2000 };
  OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256}));
  char *range = reserve(PAGES * PAGE);
  for (int i = 0; i < PAGES; i++) {
    OK(zeVirtualMemMap(context, range + i * PAGE, PAGE, physical(PAGE), 0, READ_WRITE));
    OK(fill(range + i * PAGE, i, 4));
  }
  for (int i = 0; i < PAGES; i++) GIVES(i, fetch(range + i * PAGE));
}

// Each is refused, and reported.
static void forbidden_pages(void) {
  char *range = reserve(4 * PAGE);
  OK(zeVirtualMemMap(context, range, 3 * PAGE, physical(3 * PAGE), 0, READ_WRITE));
  OK(zeVirtualMemSetAccessAttribute(context, range + PAGE, PAGE, READ_ONLY));
  OK(zeVirtualMemUnmap(context, range + 2 * PAGE, PAGE));
  REFUSED(INVALID_ARGUMENT, fill(range + PAGE - 4, 1, 8));
  REFUSED(INVALID_ARGUMENT, copy(range, range + 2 * PAGE - 4, 8));
  for (int page = 1; page < 4; page++) REFUSED(DEVICE_LOST, launch("store", range, page * PAGE / 4));
}

// Prints each device with its sub-devices: compute units, GiB of memory, and links to the first.
static void topology(ze_device_handle_t one) {
  ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ze_device_memory_properties_t memory = {ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  ze_fabric_vertex_handle_t vertex, first;
  ze_device_handle_t tiles[8];
  uint32_t count = 8, edges = 0;
  OK(zeDeviceGetProperties(one, &properties));
  OK(zeDeviceGetMemoryProperties(one, &(uint32_t){1}, &memory));
  OK(zeDeviceGetFabricVertexExp(one, &vertex) || zeDeviceGetFabricVertexExp(devices[0], &first));
  OK(zeFabricEdgeGetExp(first, vertex, &edges, NULL));
  OK(zeDeviceGetSubDevices(one, &count, tiles));
  printf("%s%u/%lu/%u(", properties.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE ? "sub" : "",
         properties.numSlices * properties.numSubslicesPerSlice * properties.numEUsPerSubslice, memory.totalSize >> 30, edges);
  for (uint32_t i = 0; i < count; i++) topology(tiles[i]);
  printf(")");
}

static void tile_memory(void) {
  ze_device_handle_t tiles[2];
  void *made;
  ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  OK(zeDeviceGetSubDevices(device, &(uint32_t){2}, tiles));
  OK(zeMemAllocDevice(context, &desc, 3ull << 30, 0, tiles[0], &made));
  OK(launch("store", made, 0));
  REFUSED(OUT_OF_DEVICE_MEMORY, zeMemAllocDevice(context, &desc, 2ull << 30, 0, tiles[0], &made));
  OK(zeMemAllocDevice(context, &desc, 3ull << 30, 0, tiles[1], &made));
  REFUSED(OUT_OF_DEVICE_MEMORY, zeMemAllocDevice(context, &desc, 3ull << 30, 0, device, &made));
}

static void copy_queues(void) {
  ze_command_queue_group_properties_t groups[4] = {0};
  uint32_t count = 4;
  OK(zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
  HOLDS(count == 3 && groups[2].flags == ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY && groups[2].numQueues == 8);
  void *memory = on_device(64);
  list = new_list(2, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  OK(zeCommandListAppendMemoryFill(list, memory, "\1", groups[2].maxMemoryFillPatternSize, 64, NULL, 0, NULL));
  GIVES(0x01010101, fetch(memory));
  REFUSED(INVALID_SIZE, fill(memory, 1, 64));
  REFUSED(INVALID_ARGUMENT, launch("store", memory, 0));
}

static void images(void) {
  ze_image_handle_t wide = new_image(4), narrow = new_image(2), view;
  uint32_t from[8] = {10, 11, 12, 13, 14, 15, 16, 17}, to[2][3] = {{0}};
  ze_image_region_t middle = {1, 0, 0, 2, 2, 1}, beyond = {3, 0, 0, 2, 2, 1};
  ze_image_desc_t halves = image_of(4, ZE_IMAGE_FORMAT_LAYOUT_16_16), media = image_of(4, ZE_IMAGE_FORMAT_LAYOUT_NV12);
  OK(zeCommandListAppendImageCopyFromMemory(list, wide, from, NULL, NULL, 0, NULL));
  OK(zeImageViewCreateExp(context, device, &halves, wide, &view));
  OK(launch("paint", wide, 1) || launch("paint", view, 2));
  OK(zeCommandListAppendImageCopyRegion(list, narrow, wide, NULL, &middle, NULL, 0, NULL));
  OK(zeCommandListAppendImageCopyToMemoryExt(list, to, narrow, NULL, sizeof *to, 0, NULL, 0, NULL));
  OK(memcmp(to, (uint32_t[]){11, 12, 0, 0x07070707, 0x00070007, 0}, sizeof to));
  REFUSED(INVALID_ARGUMENT, zeCommandListAppendImageCopyToMemory(list, to, wide, &beyond, NULL, 0, NULL));
  REFUSED(INVALID_ARGUMENT, zeCommandListAppendImageCopy(list, narrow, wide, NULL, 0, NULL));
  REFUSED(INVALID_ARGUMENT, zeImageViewCreateExp(context, device, &halves, narrow, &(ze_image_handle_t){0}));
  REFUSED(UNSUPPORTED_IMAGE_FORMAT, zeImageCreate(context, device, &media, &(ze_image_handle_t){0}));
  OK(zeImageDestroy(view) || zeImageDestroy(wide) || zeImageDestroy(narrow));
}

static void timer(void) {
  ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  uint64_t host[2], ticks[2], *written = on_host(8, 0);
  OK(zeDeviceGetProperties(device, &properties));
  OK(zeDeviceGetGlobalTimestamps(device, &host[0], &ticks[0]));
  OK(zeCommandListAppendWriteGlobalTimestamp(list, written, NULL, 0, NULL));
  OK(zeDeviceGetGlobalTimestamps(device, &host[1], &ticks[1]));
  HOLDS(properties.timerResolution == 83 && properties.timestampValidBits == 36);
  HOLDS(ticks[0] <= *written && *written <= ticks[1] && !(ticks[1] >> 36));
  HOLDS(labs((long)((ticks[1] - ticks[0]) * 83 - (host[1] - host[0]))) < 83);
}

static void monitoring(void) {
  zes_engine_handle_t engines[8];
  zes_engine_stats_t before[8], after;
  zes_pwr_handle_t power;
  zes_power_energy_counter_t energy[2];
  zes_process_state_t process = {ZES_STRUCTURE_TYPE_PROCESS_STATE};
  uint32_t count = 8;
  void *memory = on_device(1000);
  OK(zesDeviceEnumEngineGroups(device, &count, engines) || zesDeviceEnumPowerDomains(device, &(uint32_t){1}, &power));
  for (uint32_t i = 0; i < count; i++) OK(zesEngineGetActivity(engines[i], &before[i]));
  OK(zesPowerGetEnergyCounter(power, &energy[0]));
  OK(launch("repeat", memory, 100000));
  OK(zesPowerGetEnergyCounter(power, &energy[1]));
  for (uint32_t i = 0; i < count; i++) {
    zes_engine_properties_t engine = {ZES_STRUCTURE_TYPE_ENGINE_PROPERTIES};
    OK(zesEngineGetProperties(engines[i], &engine) || zesEngineGetActivity(engines[i], &after));
    int copies = engine.type == ZES_ENGINE_GROUP_COPY_ALL || engine.type == ZES_ENGINE_GROUP_COPY_SINGLE;
    GIVES(!copies, after.activeTime > before[i].activeTime);
  }
  double watts = (double)(energy[1].energy - energy[0].energy) / (energy[1].timestamp - energy[0].timestamp);
  HOLDS(count && watts > 10 && watts < 110);
  OK(zesDeviceProcessesGetState(device, &(uint32_t){1}, &process));
  HOLDS(process.processId == (uint32_t)getpid() && process.memSize == 1000 && process.engines == ZES_ENGINE_TYPE_FLAG_COMPUTE);
}

int main(int argc, char **argv) {
  pid_t child = !strcmp(argv[2], "ipc") || !strcmp(argv[2], "ipc-peer-dies") ? split() : 0;
  start(argv[1]);
  if (argc < 3) return 2;
  CASE("ipc") ipc(child);
  CASE("ipc-peer-dies") ipc_peer_dies(child);
  CASE("ipc-while-running") ipc_while_running();
  CASE("descriptors") descriptors();
  CASE("virtual-memory") virtual_memory();
  CASE("many-pages") many_pages();
  CASE("forbidden-pages") forbidden_pages();
  CASE("topology") for (uint32_t i = 0; i < device_count; i++) topology(devices[i]);
  CASE("tile-memory") tile_memory();
  CASE("copy-queues") copy_queues();
  CASE("images") images();
  CASE("timer") timer();
  CASE("monitoring") monitoring();
  CASE("system-memory") {
    static int global[4];
    int local[4], *heap = malloc(1 << 20);
    OK(launch("store", global, 3) || launch("count", global, 3) || launch("store", local, 1) || launch("store", heap, 99999));
    HOLDS(global[3] == 8 && local[1] == 7 && heap[99999] == 7);
  }
  CASE("pattern") {
    char *range = reserve(PAGE);
    OK(zeVirtualMemMap(context, range, PAGE, physical(PAGE), 0, READ_WRITE));
    int *fresh[] = {on_device(4), (int *)on_host(1 << 20, 0) + 70001, (int *)range + 9};
    for (int i = 0; i < 3; i++) GIVES(0x7fc00001, fetch(fresh[i]));
  }
  CASE("many-large") {
    // A process may have 65,530 mappings.
    for (int i = 0; i < 70000; i++) on_host(PAGE + 1, 0);
  }
  CASE("zeros") {
    for (int i = 0; i < 5000; i++) {
      char *memory = on_host(64 << i % 12, 0);
      HOLDS(!memory[0] && !memory[(64 << i % 12) - 1]);
      release(memset(memory, 1, 64 << i % 12));
    }
  }
  else return 2;
  return finish();
}
