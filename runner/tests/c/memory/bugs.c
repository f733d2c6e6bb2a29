// Usage: bugs MODULE CASE bad|good [no-keys]. Each bug has a corrected twin, which prints PASS.
// A comment `// CASE` marks the line that a report must name.
#include "gpu.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf escape;
static struct sigaction displaced;
static volatile char *trap;

// Takes the faults on the program's own page, and passes on the rest, as a language runtime does.
static void on_fault(int signal, siginfo_t *info, void *state) {
  if (info->si_addr == trap) siglongjmp(escape, 1);
  displaced.sa_sigaction(signal, info, state);
}

static void catch_faults(void) {
  trap = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  OK(sigaltstack(&(stack_t){malloc(sysconf(_SC_MINSIGSTKSZ) + 2048), 0, sysconf(_SC_MINSIGSTKSZ) + 2048}, NULL));
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, &displaced);
}

static void fault_on_purpose(void) {
  if (!sigsetjmp(escape, 1)) *trap = 1, exit(4);
}

static void *peek(void *pointer) {
  return (void *)(long)*(volatile int *)pointer;  // host-thread
}

static ze_result_t copy_region(void *to, uint32_t x, uint32_t pitch, void *from) {
  ze_copy_region_t target = {x, 0, 0, 16, 4, 1}, source = {0, 0, 0, 16, 4, 1};
  return zeCommandListAppendMemoryCopyRegion(list, to, &target, pitch, 0, from, &source, 64, 0, NULL, 0, NULL);
}

int main(int argc, char **argv) {
  int bad = !strcmp(argv[3], "bad");
  // With every protection key taken, the driver must do without.
  while (argc > 4 && pkey_alloc(0, 0) > 0) {}
  if (!strcmp(argv[2], "host-early-handler")) catch_faults();
  start(argv[1]);
  volatile int *gpu = on_device(256), *usm = on_host(256, 0);
  void *plain = calloc(256, 1);
  OK(fill(gpu, 5, 256));
  OK(launch("store", gpu, 1));

  if (argc < 4) return 2;
  CASE("host-read") {
    HOLDS((bad ? gpu[1] : fetch(gpu + 1)) == 7);  // host-read
  }
  CASE("host-write-large") {
    volatile int *large = on_device(8 << 20);
    (bad ? large : usm + 9 - (1 << 20))[1 << 20] = 1;  // host-write-large
    release(large);
  }
  CASE("host-thread") {
    pthread_t thread;
    pthread_create(&thread, NULL, peek, (void *)(bad ? gpu : usm));
    pthread_join(thread, NULL);
  }
  CASE("host-memcpy") {
    volatile size_t size = 200;
    memcpy(plain, (void *)(bad ? gpu : usm), size);  // host-memcpy
  }
  CASE("host-after-free") {
    volatile int *brief = on_host(64, 0);
    if (!bad) brief[0] = 1;
    release(brief);  // host-after-free
    if (bad) brief[0] = 1;  // host-after-free
  }
  CASE("host-after-reuse") {
    for (int i = 0; i < 3000; i++) release(memset(on_host(64, 0), 1, 64)), release(on_device(64));
    volatile int *reused = on_device(64);
    if (bad) reused[0] = 1;  // host-after-reuse
    release(reused);
  }
  CASE("host-virtual") {
    volatile char *range = reserve(PAGE);
    ze_physical_mem_handle_t memory = physical(PAGE);
    OK(zeVirtualMemMap(context, (void *)range, PAGE, memory, 0, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    OK(launch("store", range, 0));
    HOLDS((bad ? *range : fetch(range)) == 7);  // host-virtual
    OK(zeVirtualMemFree(context, (void *)range, PAGE));
    OK(zePhysicalMemDestroy(context, memory));
  }
  CASE("host-early-handler") {
    fault_on_purpose();
    if (bad) gpu[0] = 1;  // host-early-handler
    fault_on_purpose();
  }
  CASE("host-late-handler") {
    catch_faults();
    fault_on_purpose();
    OK(launch("store", gpu, 2));
    fault_on_purpose();
    if (bad) gpu[0] = 1;  // host-late-handler
  }
  CASE("crash") {
    if (bad) catch_faults(), signal(SIGSEGV, SIG_DFL), release(on_device(64)), *trap = 1;
  }
  CASE("leak-memory") {
    for (int i = 0; i < 3; i++) {
      void *scratch = on_device(1000);  // leak-memory
      if (!bad) release(scratch);
    }
  }
  CASE("leak-handles") {
    for (int i = 0; i < 2; i++) {
      ze_command_list_handle_t extra = new_list(0, ZE_COMMAND_QUEUE_MODE_DEFAULT);  // leak-handles
      if (!bad) OK(zeCommandListDestroy(extra));
    }
  }
  CASE("plain-pointer") launch("store", bad ? plain : (void *)usm, 0);
  CASE("image-overrun") {
    ze_image_handle_t image = new_image(4);
    launch("paint", image, 3 + bad);
    OK(zeImageDestroy(image));
  }
  CASE("image-destroyed") {
    ze_image_handle_t image = new_image(4);
    if (bad) OK(zeImageDestroy(image));
    launch("paint", image, 0);
    if (!bad) OK(zeImageDestroy(image));
  }
  CASE("fill-plain") fill(bad ? plain : (void *)usm, 1, 64);  // fill-plain
  CASE("fill-size") fill(gpu, 1, bad ? 10 : 12);
  CASE("fill-address") fill((char *)gpu + (bad ? 2 : 4), 1, 8);
  CASE("copy-overlap") copy(gpu + (bad ? 1 : 2), gpu, 8);
  CASE("region-overlap") copy_region((void *)gpu, bad ? 15 : 16, 64, (void *)gpu);
  CASE("region-pitch") copy_region((void *)usm, 0, bad ? 15 : 16, (void *)gpu);
  CASE("resident-plain") zeContextMakeMemoryResident(context, device, bad ? plain : (void *)gpu, 64);
  CASE("prefetch-freed") {
    void *brief = on_host(64, 0);
    if (bad) release(brief);
    zeCommandListAppendMemoryPrefetch(list, brief, 64);
    if (!bad) release(brief);
  }
  CASE("fill-read-only") {
    void *constant = on_host(64, bad ? 1 << 4 : 0);
    fill(constant, 1, 64), release(constant);
  }
  CASE("kernel-read-only") {
    void *constant = on_host(64, bad ? 1 << 4 : 0);
    launch("store", constant, 0), release(constant);
  }
  CASE("kernel-atomic") launch("count", bad ? usm : gpu, 0);
  CASE("kernel-other-context") {
    ze_context_handle_t own = context, other = new_context();
    context = bad ? other : own;
    void *foreign = on_device(64);
    launch("store", foreign, 0), release(foreign);
    context = own;
    OK(zeContextDestroy(other));
  }
  CASE("copy-other-context") {
    ze_context_handle_t own = context, other = context = new_context();
    void *foreign = bad ? on_device(64) : on_host(64, 0);
    copy(foreign, gpu, 64), release(foreign);
    context = own;
    OK(zeContextDestroy(other));
  }
  CASE("free-other-context") {
    ze_context_handle_t other = new_context();
    OK(zeMemFree(bad ? other : context, on_device(64)));
    OK(zeContextDestroy(other));
  }
  CASE("device-outside-context") {
    ze_context_handle_t first;
    void *made;
    OK(zeContextCreateEx(driver, DESC(ze_context_desc_t, CONTEXT_DESC), 1, devices, &first));
    ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    if (!zeMemAllocDevice(first, &desc, 64, 0, devices[bad], &made)) OK(zeMemFree(first, made));
    OK(zeContextDestroy(first));
  }
  CASE("indirect-on-stack") {
    ze_group_count_t groups = {1, 1, 1};
    ze_kernel_handle_t storing = kernel("store", gpu, 0);
    memcpy((void *)usm, &groups, sizeof groups);
    zeCommandListAppendLaunchKernelIndirect(list, storing, bad ? &groups : (void *)usm, NULL, 0, NULL);
    OK(zeKernelDestroy(storing));
  }
  CASE("queue-index") {
    ze_command_queue_handle_t queue;
    if (!zeCommandQueueCreate(context, device, DESC(ze_command_queue_desc_t, COMMAND_QUEUE_DESC, 0, bad), &queue))
      OK(zeCommandQueueDestroy(queue));
  }
  else return 2;
  release(gpu), release(usm);
  return finish();
}
