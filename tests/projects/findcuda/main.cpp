#include <cuda_runtime.h>

void fill(float *values);

int main() {
  float *values;
  if (cudaMalloc(&values, 1024) != cudaSuccess) return 1;
  fill(values);
}
