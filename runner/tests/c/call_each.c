// Calls each function named in the arguments, if the loader has it, with nothing but zeros.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdio.h>

typedef ze_result_t (*function)(long, ...);

int main(int argc, char **argv) {
  uint32_t count = 0;
  if (zeInit(0) || zeDriverGet(&count, NULL)) return 1;
  function init_sysman = dlsym(RTLD_DEFAULT, "zesInit");
  if (init_sysman && init_sysman(0)) return 1;
  for (int i = 1; i < argc; ++i) {
    function call = dlsym(RTLD_DEFAULT, argv[i]);
    if (call) printf("%s %#x\n", argv[i], call(0, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L));
  }
}
