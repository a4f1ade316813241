// Warp code as people write it. What is marked generic must get the whole wavefront, and the rest 32 lanes.
#include <cuda_runtime.h>

#include "mix.cuh"
#include "sums.cuh"

#define FULL_MASK 0xffffffff
#define WARP 32

__global__ void fold(const int* in, long long* out) {
  int v = in[threadIdx.x];
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(FULL_MASK, v, d);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = v;
}

__global__ void compact(const int* in, long long* out) {
  const int lane = threadIdx.x % warpSize, v = in[threadIdx.x];
  const unsigned kept = __ballot_sync(FULL_MASK, v > 0);
  if (v > 0) out[threadIdx.x - lane + __popc(kept & ((1u << lane) - 1))] = v;
}

__global__ void ragged(const int* in, long long* out) {
  const unsigned mask = __ballot_sync(FULL_MASK, threadIdx.x < 72);
  if (threadIdx.x < 72) {
    int v = in[threadIdx.x];
    for (int d = 1; d < warpSize; d *= 2) {
      const int below = __shfl_up_sync(mask, v, d);
      if (threadIdx.x % warpSize >= d) v += below;
    }
    out[threadIdx.x] = v;
  }
}

__global__ void generic_helper_of_a_fixed_kernel(const int* in, long long* out) {
  const int sum = sum_across(in[threadIdx.x]);
  if (threadIdx.x % WARP == 0) out[threadIdx.x / WARP] = sum;
}

__global__ void fixed_helper_of_a_generic_kernel(const int* in, long long* out) {
  const int sum = sum_from_16(in[threadIdx.x]);
  if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;
}

__global__ void one_slot_a_lane(const int* in, long long* out) {
  __shared__ int slots[32];
  const int lane = threadIdx.x % warpSize;
  if (threadIdx.x < warpSize) slots[lane] = __shfl_xor_sync(FULL_MASK, in[threadIdx.x], 1);
  __syncthreads();
  out[threadIdx.x] = slots[lane];
}

// Generic.
template <class T> __device__ T warp_sum(T v) {
  for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_down_sync(FULL_MASK, v, d);
  return v;
}

// Generic.
__global__ void block_sum(const int* in, long long* out) {
  __shared__ int sums[32];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  int v = warp_sum(in[threadIdx.x]);
  if (lane == 0) sums[warp] = v;
  __syncthreads();
  v = threadIdx.x < blockDim.x / warpSize ? sums[lane] : 0;
  if (warp == 0) v = warp_sum(v);
  if (threadIdx.x == 0) out[0] = v, out[1] = warpSize == HARDWARE_LANES;
}

// Generic.
__global__ void block_scan(const int* in, long long* out) {
  __shared__ int sums[8];
  const int lane = threadIdx.x & (warpSize - 1), warp = threadIdx.x / warpSize;
  int v = in[threadIdx.x];
  for (int d = 1; d < warpSize; d *= 2) {
    const int below = from_below(v, d);
    if (lane >= d) v += below;
  }
  if (lane == warpSize - 1) sums[warp] = v;
  __syncthreads();
  for (int earlier = 0; earlier < warp; earlier++) v += sums[earlier];
  out[threadIdx.x] = v;
  mix(out, warpSize == HARDWARE_LANES);
}

// Generic.
__global__ void block_votes(const int* in, long long* out) {
  __shared__ int votes[8][4];
  const unsigned mask = 0xffffffff;
  const int v = in[threadIdx.x];
  const int any = __any_sync(mask, v > 980), all = __all_sync(mask, v > -980);
  const int count = __popcll(__ballot_sync(mask, v > 0)), most = __reduce_max_sync(mask, v);
  int* own = votes[threadIdx.x / warpSize];
  if (threadIdx.x % warpSize == 0) own[0] = any, own[1] = all, own[2] = count, own[3] = most;
  __syncthreads();
  if (threadIdx.x != 0) return;
  out[1] = 1, out[3] = -9999, out[4] = warpSize == HARDWARE_LANES;
  for (int warp = 0; warp < blockDim.x / warpSize; warp++) {
    out[0] |= votes[warp][0], out[1] &= votes[warp][1], out[2] += votes[warp][2];
    if (votes[warp][3] > out[3]) out[3] = votes[warp][3];
  }
}

#ifdef LANES
int main() {
  SHOW(fold, 128), SHOW(fold, 96), SHOW(compact, 128), SHOW(ragged, 128), SHOW(one_slot_a_lane, 128);
  SHOW(generic_helper_of_a_fixed_kernel, 128), SHOW(fixed_helper_of_a_generic_kernel, 128);
  SHOW(block_sum, 256), SHOW(block_scan, 256), SHOW(block_votes, 256);
}
#endif
