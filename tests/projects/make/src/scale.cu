#ifndef FROM_HOST_LIST
#error a flag was lost
#endif

__device__ float factor();

__global__ void scale_each(float *values) { values[threadIdx.x] *= factor(); }

void scale(float *values, int count) { scale_each<<<1, count>>>(values); }
