#pragma once

// Folds one more result into a thread's output.
__device__ inline void mix(long long* out, unsigned long long value) {
  out[threadIdx.x] = (unsigned long long)out[threadIdx.x] * 1000003 + value;
}
