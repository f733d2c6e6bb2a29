// Runs a kernel that was compiled for the processor.
#pragma once
#include <stdint.h>

#include "layout.h"

typedef struct { uint32_t size[3], count[3], offset, n; uint64_t wide; } Shape;
typedef struct { uint64_t *in; float *floats; double *doubles; uint64_t *out, *scratch; Record record; } Buffers;

// Returns whether a piece that the device's version omits was needed.
int run_reference(void *kernel, uint32_t sub_group_size, const Shape *, const Buffers *);
