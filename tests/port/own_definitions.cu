#include <cuda_runtime.h>
struct cuComplex { float r, i; cuComplex(float a) : r(a), i(0) {} };
typedef struct CUstream_st *cudaStream_t;
enum class Status { cudaSuccess, CUDA_ERROR_UNKNOWN };
#define CUDART_PI_F 3.14f
struct Pool { void cudaFree(int slot); void clear() { cudaFree(0); ::cudaFree(nullptr); } };
static void cudaMemset(cuComplex &c) { cudaMemset(&c, 0, sizeof c); }
static __device__ unsigned __vsub4(unsigned a, unsigned b, int) { return a - b; }
__global__ void use(unsigned *p) { *p = __vsub4(1, 2, 3); }
Status run(Pool &pool, cuComplex c = CUDART_PI_F) {
  pool.cudaFree(1);
  cudaMemset(c);
  return cudaFree(nullptr) == cudaError::cudaSuccess ? Status::cudaSuccess : Status::CUDA_ERROR_UNKNOWN;
}
