/* Stands in for an offload runtime: takes the wrapped images and hands each to the driver. */
#include <level_zero/ze_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) \
  if ((call) != ZE_RESULT_SUCCESS) { fprintf(stderr, "%s failed\n", #call); exit(2); }

static void load(const uint8_t *begin, const uint8_t *end) {
  uint32_t one = 1, count = 8;
  ze_driver_handle_t driver;
  ze_device_handle_t device;
  ze_context_handle_t context;
  ze_module_handle_t module;
  const char *names[8];
  ze_context_desc_t context_desc = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, ZE_MODULE_FORMAT_IL_SPIRV, end - begin, begin};
  CHECK(zeInit(0));
  CHECK(zeDriverGet(&one, &driver));
  CHECK(zeDeviceGet(driver, &one, &device));
  CHECK(zeContextCreate(driver, &context_desc, &context));
  CHECK(zeModuleCreate(context, device, &desc, &module, NULL));
  CHECK(zeModuleGetKernelNames(module, &count, names));
  printf("%td bytes:", end - begin);
  for (uint32_t i = 0; i < count; i++) {
    ze_kernel_handle_t kernel;
    ze_kernel_desc_t kernel_desc = {ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, names[i]};
    CHECK(zeKernelCreate(module, &kernel_desc, &kernel));
    CHECK(zeKernelDestroy(kernel));
    printf(" %s", names[i]);
  }
  printf("\n");
  CHECK(zeModuleDestroy(module));
  CHECK(zeContextDestroy(context));
}

struct openmp_image { const uint8_t *begin, *end; void *entries[2]; };
struct openmp_descriptor { int32_t count; struct openmp_image *images; void *entries[2]; };

struct sycl_image {
  uint16_t version;
  uint8_t kind, format;
  const char *target, *compile_options, *link_options, *manifest[2];
  const uint8_t *begin, *end;
  void *entries[2], *property_sets[2];
};
struct sycl_descriptor { uint16_t version, count; struct sycl_image *images; void *entries[2]; };

static void *registered;

static void unregister(void *descriptor) {
  if (descriptor == registered) printf("done\n");
}

void __tgt_register_lib(struct openmp_descriptor *descriptor) {
  registered = descriptor;
  for (int i = 0; i < descriptor->count; i++) load(descriptor->images[i].begin, descriptor->images[i].end);
}

void __sycl_register_lib(struct sycl_descriptor *descriptor) {
  registered = descriptor;
  for (int i = 0; i < descriptor->count; i++) load(descriptor->images[i].begin, descriptor->images[i].end);
}

void __tgt_unregister_lib(void *descriptor) { unregister(descriptor); }
void __sycl_unregister_lib(void *descriptor) { unregister(descriptor); }

#ifdef SECTIONS
extern const uint8_t first_begin[] __asm__(".omp_offloading.img_start.spirv64");
extern const uint8_t first_end[] __asm__(".omp_offloading.img_end.spirv64");
extern const uint8_t second_begin[] __asm__(".omp_offloading.img_start.spir64");
extern const uint8_t second_end[] __asm__(".omp_offloading.img_end.spir64");

__attribute__((constructor)) static void load_sections(void) {
  load(first_begin, first_end);
  load(second_begin, second_end);
  printf("done\n");
}
#endif
