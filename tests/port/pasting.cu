#include <cuda_runtime.h>
#include <cublas_v2.h>
#define API(name) cuda##name
#define SCAL(T) cublas ## T ## scal
#define COPY_KIND(k) cudaMemcpy##k
#define KERNEL(name) cuda##name##Kernel
#define HOOK(name) CUDA_##name
#define POINTER my_##cudaMalloc
void KERNEL(Blur)();
void run(void **p, cublasHandle_t h, float *x) {
  API(Malloc)(p, 4);
  API(FreeHost)(*p);
  SCAL(S)(h, 1, x, x, 1);
}
