// The built-in functions of the reference. Each work-item of a group is a fiber.
#include "reference.h"

#include <stddef.h>

static const Shape *shape;
static const Buffers *buffers;
static uint32_t group[3], item, width, sub_width, running;
static int was_needed;
static void (*entry)(void *, void *, void *, void *, void *, void *, uint32_t, uint64_t, Record, void *);
static void *fibers[MOST_IN_GROUP], *scheduler;
static struct { uint32_t mask, is_waiting; } waits[MOST_IN_GROUP];

void swap(void **from, void *to);
__asm__(".text; swap: push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi);"
        "mov %rsi, %rsp; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");

size_t get_local_size(uint32_t d) { return shape->size[d]; }
size_t get_num_groups(uint32_t d) { return shape->count[d]; }
size_t get_global_size(uint32_t d) { return shape->size[d] * shape->count[d]; }
size_t get_global_offset(uint32_t d) { return d ? 0 : shape->offset; }
size_t get_group_id(uint32_t d) { return group[d]; }
size_t get_local_linear_id(void) { return item; }
size_t get_local_id(uint32_t d) { return item / (d > 0 ? shape->size[0] : 1) / (d > 1 ? shape->size[1] : 1) % shape->size[d]; }
static size_t position(uint32_t d) { return group[d] * shape->size[d] + get_local_id(d); }
size_t get_global_id(uint32_t d) { return position(d) + get_global_offset(d); }
size_t get_global_linear_id(void) { return (position(2) * get_global_size(1) + position(1)) * get_global_size(0) + position(0); }
uint32_t get_sub_group_id(void) { return item / sub_width; }
uint32_t get_sub_group_local_id(void) { return item % sub_width; }
uint32_t get_sub_group_size(void) { return item / sub_width < width / sub_width ? sub_width : width % sub_width; }

void note_needed(int is_needed) { was_needed |= is_needed; }

static uint32_t first_of(uint32_t mask) { return mask == WORK_GROUP ? 0 : item - item % sub_width; }
static uint32_t end_of(uint32_t mask) { return mask == WORK_GROUP ? width : first_of(mask) + get_sub_group_size(); }
static int is_member(uint32_t mask, uint32_t other) { return mask == WORK_GROUP || mask >> other % sub_width & 1; }

// The last member to arrive lets all go on.
void meet(uint32_t mask) {
  uint32_t first = first_of(mask), end = end_of(mask), missing = end;
  waits[item].mask = mask, waits[item].is_waiting = 1;
  while (missing > first && (!is_member(mask, missing - 1) || (waits[missing - 1].is_waiting && waits[missing - 1].mask == mask)))
    missing--;
  for (uint32_t i = first; i < end && missing == first; i++)
    if (is_member(mask, i)) waits[i].is_waiting = 0;
  swap(&fibers[item], scheduler);
}

uint64_t fold(uint32_t mask, int operation, int span, uint64_t value, uint32_t from) {
  static uint64_t values[MOST_IN_GROUP];
  uint32_t first = first_of(mask), end = span == REDUCE ? end_of(mask) : item + (span == INCLUSIVE);
  values[item] = value;
  meet(mask);
  uint64_t result = operation == READ ? values[first + from] : operation == ADD ? 0 : value;
  uint64_t sign = operation == SIGNED_MIN || operation == SIGNED_MAX ? 1ul << 63 : 0;
  for (uint32_t i = first; i < end && operation != READ; i++) {
    if (!is_member(mask, i)) continue;
    if (operation == ADD) result += values[i];
    else if (((values[i] ^ sign) < (result ^ sign)) == (operation == MIN || operation == SIGNED_MIN)) result = values[i];
  }
  meet(mask);
  return result;
}

static void work_item(void) {
  static uint64_t pool[MOST_IN_GROUP];
  const Buffers *b = buffers;
  void *ended;
  entry(b->in, b->floats, b->doubles, b->out, b->out + SUMS, b->scratch, shape->n, shape->wide, b->record, pool);
  fibers[item] = 0, running--;
  swap(&ended, scheduler);
}

int run_reference(void *kernel, uint32_t sub_group_size, const Shape *launch, const Buffers *memory) {
  // A fresh stack holds what `swap` pops: six registers, and where to go.
  enum { TOP = 8192 };
  static _Alignas(16) void *stacks[MOST_IN_GROUP][TOP + 8];
  entry = kernel, sub_width = sub_group_size, shape = launch, buffers = memory, was_needed = 0;
  width = shape->size[0] * shape->size[1] * shape->size[2];
  for (uint32_t g = 0; g < shape->count[0] * shape->count[1]; g++) {
    group[0] = g % shape->count[0], group[1] = g / shape->count[0];
    for (item = 0; item < width; item++) stacks[item][TOP + 6] = work_item, fibers[item] = &stacks[item][TOP];
    for (running = width, item = 0; running; item = (item + 1) % width)
      if (fibers[item] && !waits[item].is_waiting) swap(&scheduler, fibers[item]);
  }
  return was_needed;
}
