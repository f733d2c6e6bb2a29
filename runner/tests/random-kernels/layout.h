// What the kernels, the reference and the host agree on. It is both C and OpenCL C.
#pragma once

enum { MOST_ITEMS = 256, MOST_IN_GROUP = 128, INPUTS = 1 << 17 };
// In 64-bit words: each work-item's hash, three planes of twice that size, and the sums.
enum { SUMS = 7 * MOST_ITEMS, OUTPUTS = SUMS + 1536 };
// In 32-bit words of the sums: counters that hand out tickets, a cell for each work-item, and
// locks with the sums that they guard.
enum { TICKETS = 1536, OWN = 1600, LOCKS = 1900, GUARDED = 1910 };

// Who takes part in a group operation: a mask of a sub-group's lanes, or one of these.
#define WORK_GROUP 0u
#define ALL_LANES 0xffffffffu
enum { ADD, MIN, MAX, SIGNED_MIN, SIGNED_MAX, READ };
enum { REDUCE, INCLUSIVE, EXCLUSIVE };

typedef struct { unsigned char a; unsigned b; short c[3]; unsigned long d; } Record;
