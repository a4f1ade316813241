#include <cuda.h>
#include <cuda_runtime.h>
template <class T, int N> __device__ T table[N];
__constant__ int limit;
template <class T, int N> __global__ void k(T) {}
#define PUSH(...) cudaMemcpyToSymbol(__VA_ARGS__)
#define PIN(...) cudaMallocHost(__VA_ARGS__)
void run(void **p, int a, int b, cudaStream_t s, cudaEvent_t e, cudaGraphNode_t *nodes) {
  cudaMemcpyToSymbol(table<int, 2>, p, 8);
  cudaMemcpyFromSymbol(/* to, */ p, limit /* ) */, a < b ? 4 : 8, b > 1);
  cudaMallocHost(p, [&](int x, int y) { cudaMallocHost(p, x); return y; }(a, b) // bytes
  );
  cudaMallocHost(p, 8, cudaHostAllocMapped);
  cudaLaunchKernel((void *)k<int, 2>, dim3{1, 2}, 1, p, 0, s);
  cudaStreamWaitEvent(s, e);
  cudaGraphKernelNodeCopyAttributes(nodes[cudaSuccess], nodes[1]);
  cuOccupancyMaxPotentialBlockSize(&a, &b, 0, nullptr, /* bytes */ 0, 0);
  cuOccupancyMaxPotentialBlockSize(&a, &b, 0, (CUoccupancyB2DSize)*p, 0, 0);
  cudaMallocHost(p,
#ifdef LARGE
                 64
#else
                 8
#endif
  );
}
