#include <cuda.h>
#include <cuda_runtime.h>
void release(void *p) {}
void release(CUdeviceptr p) {}
template <class T> struct Success;
template <> struct Success<CUresult> {};
template <> struct Success<cudaError_t> {};
void wait(cudaStream_t);
void wait(CUstream stream) {}
#ifdef DRIVER
void check(CUresult) {}
#else
void check(cudaError_t) {}
#endif
int kind(int e) { switch (e) { case cudaErrorNotReady: case CUDA_ERROR_INVALID_VALUE: return 1; case cudaErrorMemoryAllocation: return 2; } return 0; }
#ifdef BOTH
int twice(int e) { switch (e) { case cudaErrorInvalidResourceHandle: case CUDA_ERROR_INVALID_HANDLE: return 1; } return 0; }
#endif
