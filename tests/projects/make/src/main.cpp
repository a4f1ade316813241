#include <cuda_runtime.h>

extern "C" int count();
void scale(float *values, int count);

int main() {
  float *values;
  if (cudaMalloc(&values, count() * sizeof(float)) != cudaSuccess) return 1;
  scale(values, count());
  cudaFree(values);
}
