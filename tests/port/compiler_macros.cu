#include <cuda_runtime.h>
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
#endif
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ > 0)
#elif !__CUDA_ARCH__
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#endif
#ifdef __DRIVER_TYPES_H__
#undef __DRIVER_TYPES_H__
#endif
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 9
#error cudaMallocManaged needs a newer CUDART_VERSION
#endif
#if __has_include(<cuda_fp16.h>) || __has_include(<mma.h>)
#endif
