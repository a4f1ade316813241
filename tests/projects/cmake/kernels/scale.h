#pragma once
#include <cuda_runtime_api.h>

cudaError_t scale(float *values, int count);
