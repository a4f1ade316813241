#if defined(__CUDACC__)
#include <cuda_runtime.h>
#elif defined(__HIPCC__)
#include <hip/hip_runtime.h>
#endif
#if !defined(APP_USE_HIP) && __CUDA_ARCH__ >= 700
__device__ void pause() { __nanosleep(1); }
#endif
void wait() {
#ifdef USE_CUDA
  cudaDeviceSynchronize();
#endif
#ifdef USE_ROCM
  hipDeviceSynchronize();
#endif
#if defined(__CUDACC__) || defined(__HIPCC__)
  cudaFree(0);
#endif
#ifdef APP_HIP_NO_GRAPHS
  cudaFree(0);
#else
  cudaDeviceReset();
#endif
#if 0
  it's prose here (cudaFree
#endif
}
