#include "flags.h"
kernel void scale(global float *restrict a, const global uint *b) { a[*b] = a[0] * FACTOR + 1; }
