#include <curand.h>

#if !defined(FROM_CXX_FLAGS) || !defined(FROM_NVCC_FLAGS) || !defined(FROM_OPTIONS)
#error a flag was lost
#endif

__global__ void shift(float *values) { values[threadIdx.x] -= 0.5f; }

void fill(float *values) {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(generator, values, 256);
  shift<<<1, 256>>>(values);
}
