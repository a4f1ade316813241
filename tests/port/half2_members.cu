#include <cuda_fp16.h>
struct Block { half2 scale; float2 shift; };
__global__ void k(const half2 *in, __half2 *out, Block *blocks) {
  half2 a = in[0], b;
  b.x = a.y;
  out[1].y = in->x;
  blocks[0].scale.x = blocks->scale.y;
  { float2 a = blocks->shift; a.x = blocks->shift.y; }
}
__device__ float other(float2 b) { return b.x; }
