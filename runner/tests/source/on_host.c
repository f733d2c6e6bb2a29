// Runs the work-items of counted.cl one after the other, for gcov to count.
#include <string.h>

#define kernel
#define global
// gcov counts the line of an inlined call twice.
#define always_inline used
#define get_global_id(dimension) item
#define barrier(flags) __asm__ volatile("")

static int item;

#include "counted.cl"

int main(int argc, char **argv) {
  static int out[256];
  for (item = 0; item < 256; item++) (strcmp(argv[1], "waits") ? collatz : waits)(0, 0, out, 1);
}
