// Options: -cl-std=CL2.0
// Not for pocl, which has no OpenCL C 2.0.
#include "check.h"

typedef struct { int *at; int count; } Span;

int counter = 5, zeros[4];
global Span whole = {zeros + 1, 3};

static void fill(Span span, int value) {
    while (span.count--) *span.at++ = value;
}

static int next(void) {
    static int calls;
    return ++calls;
}

kernel void test(global int *out) {
    local int shared[2];
    int own[2];
    fill((Span){shared, 2}, 1);
    fill((Span){own, 2}, 2);
    fill(whole, counter++);
    CHECK(shared[1] == 1 && own[1] == 2 && zeros[0] == 0 && zeros[3] == 5 && counter == 6);
    int *any = HIDE(1) ? (int *)shared : own;
    CHECK(*(local int *)any == 1 && any == shared && any != 0 && (any + 1) - shared == 1);
    CHECK(next() == 1 && next() == 2);
}
