#include <cublas.h>
void scale(float *host, float *x) {
  cublasInit();
  cublasSetVector(4, sizeof(float), host, 1, x, 1);
  cublasSscal(4, 2.0f, x, 1);
}
