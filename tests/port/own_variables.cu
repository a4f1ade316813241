#include <cuda_runtime.h>
#include <cstdio>
namespace cubic { int curve; }
struct Report {
  cudaError_t cudaError;
  cudaStream_t cudaStream;
  Report() : cudaError(cudaSuccess) {}
  bool ok() const { return !cudaError; }
  void print() const;
};
void Report::print() const { puts(cudaGetErrorString(cudaError)); }
int local(Report *r) {
  cudaError_t cudaError = cudaGetLastError();
  if (cudaError != cudaSuccess) printf("cudaError %d", (int)cudaError);
  r->cudaError = cudaError;
  return cudaError + cubic::curve;
}
enum cudaError as_a_type(cudaError first, const cudaError *second) { return first ? first : *second; }
int parameter(int cudaSuccess, int cub) { return cudaSuccess * cub; }
int operand(int flags) { return (flags & cudaHostAllocMapped) * cudaSuccess; }
int list() { int a = 0, cudaArray[2] = {1, 2}; return cudaArray[a]; }
auto trailing() -> cudaError_t { return ::cudaDeviceSynchronize(); }
int label(int a) { if (a) goto cudaError; return 0; cudaError: return 1; }
#define TWICE(cudaFree) ((cudaFree) + (cudaFree))
void after(void *p) { cudaFree(p); }
