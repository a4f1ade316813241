#include <cuda_runtime.h>
struct Buffer { void *data; };
void cudaFree(Buffer &buffer) { cudaFree(buffer.data); }
void drop(Buffer &buffer) { cudaFree(buffer); }
