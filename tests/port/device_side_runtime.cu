#include <cuda_runtime.h>
__global__ void leaf() {}
__device__ void *grab() { void *p; cudaMalloc(&p, 4); return p; }
__host__ __device__ void either() {
#ifndef __CUDA_ARCH__
  leaf<<<1, 1>>>();
#endif
}
__device__ int counter = 0;
void host() { leaf<<<1, 1>>>(); cudaDeviceSynchronize(); }
