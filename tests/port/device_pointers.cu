#include <cuda.h>
struct Arena { CUdeviceptr base; };
void copy(CUdeviceptr to, CUdeviceptr *list, Arena arena, void *host, size_t n) {
  cuMemcpyHtoD(to + n, host, n);
  list[1] += n;
  cuMemFree(arena.base - n);
  cuMemFree((CUdeviceptr)host + n);
}
char *fine(CUdeviceptr to, CUdeviceptr *list, size_t n) {
  cuMemAlloc(&to, n + 1);
  cuMemAlloc(list + 1, n * sizeof(CUdeviceptr) + 1);
  return to ? (char *)to + n : 0;
}
