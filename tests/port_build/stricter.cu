#include <cooperative_groups.h>
#include <cuda_gl_interop.h>
#include <cuda_runtime.h>
#if CUDART_VERSION < 5000
#error too old
#endif
inline __device__ void operator+=(float2 &a, float2 b) {
  a.x += b.x;
  a.y += b.y;
}
inline __device__ float2 operator-(float2 &a) { return make_float2(-a.x, -a.y); }
inline __device__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
struct cudaGraphicsResource *resource;
struct cudaLaunchParams *launches;
void CUDART_CB done(void *data);
const char *name(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidTexture: return "texture";
    case cudaErrorMemoryAllocation: return "memory";
    case CUDA_ERROR_OUT_OF_MEMORY: return "memory";
  }
}
const char *name(CUresult error) { return "driver"; }
__device__ int banks() { return __CUDA_ARCH__ >= 200 ? 32 : 16; }
__global__ void least(const __grid_constant__ int n, int *p) { *p = umin(n, 3) + min(n, blockDim.x); }
void start(CUcontext context, cudaDeviceProp *all, float *host, float *device) {
  CUctxCreateParams parameters = {};
  const char *text;
  size_t width = 3;
  *(reinterpret_cast<CUdeviceptr *>(&host[2])) = width;
  cuGetErrorString(cuCtxCreate(&context, &parameters, 0, 0), &text);
  if (all[0].deviceOverlap && all->sharedMemPerMultiprocessor) cudaHostGetDevicePointer(&device, host, 0);
}
