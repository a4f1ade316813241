#include <cublas_v2.h>
#include <cudnn.h>
#include <cuda_bf16.h>
#include <cuda.h>
void run(cublasHandle_t h, cudnnHandle_t *d, __nv_bfloat16 *x) {
  cublasSetStream(h, 0);
  cublasSetSmCountTarget(h, 1);
  cudnnCreate(d);
  cuMemGetHandleForAddressRange(x, 0, 1, CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0);
}
