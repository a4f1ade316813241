// Each warp function, with every width and with masks of several shapes.
#include <cuda_runtime.h>

#include "mix.cuh"

#define KERNEL(name) __global__ void name(const int* in, long long* out)
#define FULL 0xffffffffu

KERNEL(shuffles) {
  const int v = in[threadIdx.x] * 256 + threadIdx.x;
  for (int width = 1; width <= 32; width *= 2) {
    for (int by : {0, 1, 3, 8, 17, 31}) {
      mix(out, __shfl_sync(FULL, v, by, width));
      mix(out, __shfl_up_sync(FULL, v, by, width));
      mix(out, __shfl_down_sync(FULL, v, by, width));
      mix(out, __shfl_xor_sync(FULL, v, by, width));
    }
    mix(out, __shfl_sync(FULL, v, in[threadIdx.x], width));
  }
  mix(out, __shfl_sync(FULL, v, 40) + __shfl_sync(FULL, v, -1) + __shfl_down_sync(FULL, v, 33) + __shfl_xor_sync(FULL, v, 32));
  mix(out, __shfl(v, 3) + __shfl_up(v, 2) + __shfl_down(v, 9) + __shfl_xor(v, 16));
}

KERNEL(types) {
  const int v = in[threadIdx.x];
  volatile float half = v * 0.5f;
  mix(out, (long long)(2 * __shfl_xor_sync(FULL, half, 5)));
  mix(out, (long long)(1e12 * __shfl_down_sync(FULL, v / 3.0, 7)));
  mix(out, __shfl_up_sync(FULL, v * 0x100000001ll, 1));
  auto promoted = __shfl_sync(FULL, (unsigned char)v, 2);
  promoted += 300;
  mix(out, promoted + __shfl_xor_sync(FULL, v > 0, 1));
}

__device__ void collectives(unsigned mask, int v, long long* out) {
  mix(out, __ballot_sync(mask, v));
  mix(out, __any_sync(mask, v > 900) + 2 * __all_sync(mask, v > -900) + 4 * __uni_sync(mask, v > 900));
  mix(out, __match_any_sync(mask, v));
  mix(out, __match_any_sync(mask, (long long)v * 0x100000000));
  int same;
  mix(out, __match_all_sync(mask, v / 950, &same));
  mix(out, same);
  mix(out, __reduce_add_sync(mask, v));
  mix(out, __reduce_min_sync(mask, v) + __reduce_max_sync(mask, v) * 4096);
  mix(out, __reduce_min_sync(mask, unsigned(v)) + __reduce_max_sync(mask, unsigned(v)) * 4096);
  mix(out, __reduce_and_sync(mask, v | 3) + __reduce_or_sync(mask, v & 0x505) + __reduce_xor_sync(mask, v));
}

KERNEL(full_masks) { collectives(FULL, in[threadIdx.x], out); }

KERNEL(tiled_masks) { collectives(0xffu << (threadIdx.x & 24), in[threadIdx.x], out); }

KERNEL(branch_masks) {
  const int v = in[threadIdx.x];
  const unsigned mask = __ballot_sync(FULL, v % 3);
  if (v % 3) {
    mix(out, __activemask() + __ballot(v > 0) + __any(v > 900) + __all(v > -900));
    collectives(mask, v, out);
    mix(out, __shfl_sync(mask, v, __ffs(mask) - 1));
  }
}

// Only one half of a wavefront takes the branch.
KERNEL(one_warp) {
  if (threadIdx.x / 32 == 1) collectives(FULL, in[threadIdx.x], out);
}

KERNEL(exchange) {
  __shared__ int slots[256];
  slots[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  const int theirs = slots[threadIdx.x ^ 31];
  __syncwarp(FULL);
  slots[threadIdx.x] = 0;
  __nanosleep(100);
  if (theirs > 5000) __trap();
  mix(out, theirs);
}

#ifdef LANES
int main() {
  SHOW(shuffles, 96), SHOW(types, 128), SHOW(full_masks, 128), SHOW(full_masks, 80), SHOW(tiled_masks, 64);
  SHOW(branch_masks, 128), SHOW(one_warp, 128), SHOW(exchange, 128);
}
#endif
