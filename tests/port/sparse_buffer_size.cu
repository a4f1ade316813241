#include <cusparse.h>
void size(cusparseHandle_t h, cusparseMatDescr_t d, float *v, int *rows, int *columns, csric02Info_t info) {
  int bytes;
  cusparseScsric02_bufferSize(h, 4, 8, d, v, rows, columns, info, &bytes);
}
