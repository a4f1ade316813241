#ifndef STAND_INS_H
#define STAND_INS_H
#ifdef __CUDACC__
#include <cuda_runtime.h>
#else
#define __host__
typedef int cudaError_t;
enum { cudaSuccess };
inline int cudaDeviceSynchronize() { return cudaSuccess; }
#endif
#define cudaMallocHost(p, n) counted(p, n)
#ifndef cudaFreeHost
#define cudaFreeHost hipHostFree
#endif
inline int counted(void **, int) { return 0; }
__host__ inline cudaError_t wait(void **p) { cudaMallocHost(p, 1); return cudaDeviceSynchronize(); }
#endif
