#include <cusparse.h>

#include "scale.h"

int main() {
  cusparseHandle_t sparse;
  void *values;
  if (cusparseCreate(&sparse) != CUSPARSE_STATUS_SUCCESS || cudaMalloc(&values, 1024) != cudaSuccess) return 1;
  cudaDeviceSynchronize();
  return scale(static_cast<float *>(values), 256) != cudaSuccess;
}
