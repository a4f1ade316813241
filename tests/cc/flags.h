#ifndef FACTOR
#define FACTOR 2.0
#endif
