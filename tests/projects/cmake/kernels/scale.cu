#include "scale.h"

#if !defined(ONLY_FOR_GPU) || !defined(FROM_HOST_LIST)
#error a flag was lost
#endif

__device__ float factor();

__global__ void scale_each(float *values, int count) {
  if (threadIdx.x < count) values[threadIdx.x] *= factor();
}

cudaError_t scale(float *values, int count) {
  scale_each<<<1, 256>>>(values, count);
  return cudaGetLastError();
}
