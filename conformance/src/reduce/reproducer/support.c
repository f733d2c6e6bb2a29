/* Helpers for reproducers. Each starts at a `//@ NAME` line, uses only those above it, and is
   copied only if the reproducer mentions its name. */
//@ main
#include <level_zero/ze_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ze_device_handle_t devices[64];
static ze_context_handle_t context;
static const char *log_text = "";

static void fail(const char *subject, const char *expected, const char *actual) {
    printf("FAIL: %s\n  expected: %s\n  actual:   %s\n", subject, expected, actual);
    if (*log_text) printf("  the driver's log:\n%s\n", log_text);
    exit(1);
}

static const char *name_of(ze_result_t result) {
    static char number[16];
#define NAME(error) if (result == ZE_RESULT_ERROR_##error) return #error;
    NAME(DEVICE_LOST) NAME(UNINITIALIZED) NAME(UNSUPPORTED_FEATURE) NAME(UNKNOWN)
    NAME(MODULE_BUILD_FAILURE) NAME(MODULE_LINK_FAILURE) NAME(INVALID_MODULE_UNLINKED)
    NAME(INVALID_ARGUMENT) NAME(INVALID_NULL_HANDLE) NAME(INVALID_NULL_POINTER) NAME(INVALID_SIZE)
    NAME(INVALID_ENUMERATION) NAME(INVALID_NATIVE_BINARY) NAME(INVALID_GLOBAL_NAME)
    NAME(INVALID_KERNEL_NAME) NAME(INVALID_FUNCTION_NAME)
    snprintf(number, sizeof number, "0x%x", (unsigned)result);
    return result == ZE_RESULT_SUCCESS ? "SUCCESS" : number;
}

#define MUST(function, ...) must("the result of " #function, function(__VA_ARGS__))
static void must(const char *subject, ze_result_t result) {
    if (result != ZE_RESULT_SUCCESS) fail(subject, "SUCCESS", name_of(result));
}

/* Takes the first driver. */
static void start(void) {
    ze_driver_handle_t driver;
    uint32_t drivers = 1, count = 64;
    ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    setvbuf(stdout, NULL, _IONBF, 0);
    MUST(zeInit, ZE_INIT_FLAG_GPU_ONLY);
    MUST(zeDriverGet, &drivers, &driver);
    MUST(zeDeviceGet, driver, &count, devices);
    MUST(zeContextCreate, driver, &desc, &context);
}
//@ read_log
static void read_log(ze_module_build_log_handle_t log) {
    size_t size = 0;
    if (!log || zeModuleBuildLogGetString(log, &size, NULL) != ZE_RESULT_SUCCESS) size = 0;
    char *text = calloc(size + 1, 1);
    if (size) zeModuleBuildLogGetString(log, &size, text);
    log_text = text;
}
//@ expect_number
static void expect_number(const char *subject, unsigned long long expected, unsigned long long actual) {
    char expected_text[24], actual_text[24];
    snprintf(expected_text, sizeof expected_text, "%llu", expected);
    snprintf(actual_text, sizeof actual_text, "%llu", actual);
    if (expected != actual) fail(subject, expected_text, actual_text);
}
//@ has_imports
static int has_imports(ze_module_handle_t module) {
    ze_module_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_MODULE_PROPERTIES};
    MUST(zeModuleGetProperties, module, &properties);
    return (properties.flags & ZE_MODULE_PROPERTY_FLAG_IMPORTS) != 0;
}
//@ by_name
static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
//@ expect_names
static void expect_names(const char *expected, const char **names, uint32_t count, int sort) {
    size_t length = sizeof "none";
    while (count && !names[count - 1]) count--;
    if (sort) qsort(names, count, sizeof *names, by_name);
    for (uint32_t i = 0; i < count; i++) length += strlen(names[i]) + 2;
    char *actual = strcpy(malloc(length), count ? "" : "none");
    for (uint32_t i = 0; i < count; i++) strcat(strcat(actual, i ? ", " : ""), names[i]);
    if (strcmp(expected, actual)) fail("the module's kernels", expected, actual);
}
//@ expect_kernels
static void expect_kernels(const char *expected, ze_module_handle_t module) {
    uint32_t count = 0;
    MUST(zeModuleGetKernelNames, module, &count, NULL);
    const char **names = calloc(count + 1, sizeof *names);
    MUST(zeModuleGetKernelNames, module, &count, names);
    expect_names(expected, names, count, 1);
}
//@ create_kernel
static ze_result_t create_kernel(ze_module_handle_t module, const char *name, uint32_t flags,
                                 ze_kernel_handle_t *kernel) {
    ze_kernel_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .flags = flags, .pKernelName = name};
    return zeKernelCreate(module, &desc, kernel);
}
//@ native_binary
static uint8_t *native_binary(ze_module_handle_t module, size_t *size) {
    MUST(zeModuleGetNativeBinary, module, size, NULL);
    uint8_t *binary = malloc(*size + 1);
    MUST(zeModuleGetNativeBinary, module, size, binary);
    return binary;
}
//@ native_holds
static int native_holds(ze_module_handle_t module, const char *bytes, size_t length) {
    size_t size = 0;
    const uint8_t *binary = native_binary(module, &size);
    for (size_t at = 0; at + length <= size; at++)
        if (!memcmp(binary + at, bytes, length)) return 1;
    return 0;
}
//@ guarded
/* Zeros for the driver to fill, then a pattern that it must leave alone. */
static void *guarded(size_t stated, size_t needed) {
    char *buffer = memset(malloc(stated + needed + 1), 0xa5, stated + needed + 1);
    return memset(buffer, 0, stated);
}

static void check_guard(const void *buffer, size_t stated, size_t needed) {
    for (size_t at = stated; at <= stated + needed; at++)
        if (((const uint8_t *)buffer)[at] != 0xa5)
            fail("what the driver wrote", "nothing past the stated size", "bytes past it");
}
//@ new_list
static ze_command_list_handle_t new_list(int device) {
    ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
    ze_command_list_handle_t list;
    MUST(zeCommandListCreate, context, devices[device], &desc, &list);
    return list;
}

static ze_result_t execute(int device, ze_command_list_handle_t list) {
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    ze_command_queue_handle_t queue;
    MUST(zeCommandQueueCreate, context, devices[device], &desc, &queue);
    MUST(zeCommandListClose, list);
    ze_result_t result = zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL);
    return result ? result : zeCommandQueueSynchronize(queue, UINT64_MAX);
}
//@ copy_bytes
static ze_result_t copy_bytes(int device, void *to, const void *from, size_t size) {
    ze_command_list_handle_t list = new_list(device);
    ze_result_t result = zeCommandListAppendMemoryCopy(list, to, from, size, NULL, 0, NULL);
    return result ? result : execute(device, list);
}
//@ launch_kernel
static ze_result_t launch_kernel(int device, ze_kernel_handle_t kernel, ze_group_count_t groups) {
    ze_command_list_handle_t list = new_list(device);
    ze_result_t result = zeCommandListAppendLaunchKernel(list, kernel, &groups, NULL, 0, NULL);
    return result ? result : execute(device, list);
}
//@ allocate_memory
static ze_result_t allocate_memory(ze_memory_type_t type, int device, size_t size, char **memory) {
    ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void **out = (void **)memory;
    if (type == ZE_MEMORY_TYPE_HOST) return zeMemAllocHost(context, &on_host, size, 0, out);
    if (type == ZE_MEMORY_TYPE_SHARED)
        return zeMemAllocShared(context, &on_device, &on_host, size, 0, devices[device], out);
    return zeMemAllocDevice(context, &on_device, size, 0, devices[device], out);
}
//@ fail_bytes
static void fail_bytes(const char *subject, const char *expected, const char *actual, size_t size) {
    char text[2][3 * 32 + 1] = {"", ""};
    size_t first = 0;
    while (first < size && expected[first] == actual[first]) first++;
    first -= first % 32;
    for (size_t at = first; at < size && at < first + 32; at++) {
        sprintf(text[0] + 3 * (at - first), "%02x ", (uint8_t)expected[at]);
        sprintf(text[1] + 3 * (at - first), "%02x ", (uint8_t)actual[at]);
    }
    printf("the bytes from offset %zu differ\n", first);
    fail(subject, text[0], text[1]);
}
//@ expect_buffer
/* Whether byte `at` is part of two floats that differ only by rounding. */
#define ROUNDS(type, least, error)                                                       \
    static int type##_rounds(const char *one, const char *other, size_t at, size_t size) { \
        type a, b;                                                                       \
        at -= at % sizeof a;                                                             \
        if (at + sizeof a > size) return 0;                                              \
        memcpy(&a, one + at, sizeof a), memcpy(&b, other + at, sizeof b);                \
        type magnitude = a < 0 ? -a : a, gap = a < b ? b - a : a - b;                    \
        return a == b || (magnitude >= least && gap / magnitude <= error);               \
    }
ROUNDS(float, 0x1p-126, 1e-4)
ROUNDS(double, 0x1p-1022, 1e-11)

static void expect_buffer(const char *subject, int device, const char *buffer, const char *expected,
                          size_t size, int floats, int doubles) {
    char *actual = malloc(size);
    MUST(copy_bytes, device, actual, buffer, size);
    for (size_t at = 0; at < size; at++)
        if (actual[at] != expected[at] && !(floats && float_rounds(expected, actual, at, size)) &&
            !(doubles && double_rounds(expected, actual, at, size)))
            fail_bytes(subject, expected, actual, size);
}
