// Adds two vectors on the GPU, and checks the sum on the host.

#include <cstdio>
#include <cstdlib>
#include <vector>

#include <cuda_runtime.h>

#define CHECK(call)                                                        \
  do {                                                                     \
    const cudaError_t status = (call);                                     \
    if (status != cudaSuccess) {                                           \
      std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(status)); \
      std::exit(EXIT_FAILURE);                                             \
    }                                                                      \
  } while (0)

__global__ void add(const float *left, const float *right, float *sum, int count) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) sum[index] = left[index] + right[index];
}

int main() {
  const int count = 100000, threads = 256;
  const size_t bytes = count * sizeof(float);
  std::vector<float> left(count), right(count), sum(count);
  for (int index = 0; index < count; ++index) {
    left[index] = index;
    right[index] = 2.0f * index + 1.0f;
  }

  float *device_left, *device_right, *device_sum;
  CHECK(cudaMalloc(&device_left, bytes));
  CHECK(cudaMalloc(&device_right, bytes));
  CHECK(cudaMalloc(&device_sum, bytes));
  CHECK(cudaMemcpy(device_left, left.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(device_right, right.data(), bytes, cudaMemcpyHostToDevice));
  add<<<(count + threads - 1) / threads, threads>>>(device_left, device_right, device_sum, count);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(sum.data(), device_sum, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device_left));
  CHECK(cudaFree(device_right));
  CHECK(cudaFree(device_sum));

  int wrong = 0;
  for (int index = 0; index < count; ++index) wrong += sum[index] != 3.0f * index + 1.0f;
  std::printf("%d of %d sums are wrong\n", wrong, count);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
