#define ALL_LANES 0xffffffffffffffffull
#define TILE_SIZE 32
__device__ int wide(int v, unsigned long long mask) {
  auto active = __activemask();
  unsigned long long votes = __ballot_sync(ALL_LANES, v);
  if (__ballot_sync(mask, v)) v += __popcll(__ballot_sync(active, v));
  __syncwarp();
  for (int d = warpSize / 2; d; d /= 2) v += __shfl_down_sync(votes, v, d);
  return v + threadIdx.x % 32;
}
__global__ void __launch_bounds__(256) k() { asm volatile("" ::: "memory"); }
unsigned ticks() { unsigned t; asm volatile("rdtsc" : "=a"(t) :: "edx"); return t; }
