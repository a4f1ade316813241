// Helpers whose lanes depend on the kernels of another file.
#pragma once

__device__ inline int sum_across(int v) {
  for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_xor_sync(0xffffffff, v, d);
  return v;
}

__device__ inline int sum_from_16(int v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(0xffffffff, v, d);
  return v;
}

__device__ inline int from_below(int v, int d) { return __shfl_up_sync(0xffffffff, v, d); }
