#define FULL_MASK 0xffffffffu
#define WARP_SIZE 32
constexpr int kWarpSize = 32;
__device__ int narrow(int v, unsigned mask) {
  unsigned votes = __ballot_sync(FULL_MASK, v);
  __syncwarp(mask);
  return __popc(__activemask()) + votes;
}
__device__ int lanes(int v) { return threadIdx.x % 32 ? __shfl(v, 0) : v; }
