#include <cuda_runtime.h>
// cudaMalloc stays in a comment. /* cudaFree too */
const char *words[] = {
  "cudaMalloc failed: %s\ncudaFree(a/b) too.", "cudaMalloc/cudaFree", "cudaDeviceProp.major",
  R"(cudaError_t e = cudaSuccess; \ncudaFree)",
};
const char *kept[] = {
  "mycudaMalloc cudaMalloc2", "logs/cudaMalloc", "cudaMalloc.log", "C:\\cudaFree\\x", "a cub",
  "https://example.org/?q=cudaFree", "CUDA_VISIBLE_DEVICES", "cuda_runtime.h",
};
