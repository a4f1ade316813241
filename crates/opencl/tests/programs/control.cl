#include "check.h"

static int classify(long value) {
    int result = 0;
    switch (value) {
        case 1L << 40: result += 100;
        case -1: return result + 1;
        default: result = 50;
        case 3 ... 1000: result += 2; break;
        case 0: { int inner = 7; result = inner; }
    }
    return result;
}

static int duff(int count) {
    int copied = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
        case 0: do { copied++;
        case 3: copied++;
        case 2: copied++;
        case 1: copied++;
        } while (--rounds > 0);
    }
    return copied;
}

static int tangle(int start) {
    int steps = 0;
    if (start) goto inside;
again:
    steps += 10;
    while (steps < 25) {
        steps += 2;
inside:
        if (++steps == 1) goto again;
    }
    return steps;
}

__attribute__((overloadable)) int which(int a) { return 1; }
__attribute__((overloadable)) int which(double a) { return 2; }
__attribute__((overloadable)) int which(float4 a) { return 3; }
__attribute__((overloadable)) int which(global int *a) { return 4; }
__attribute__((overloadable)) int which(const global int *a) { return 5; }

kernel void store(global int *to, int value) { *to = value; }

kernel void test(global int *out) {
    CHECK(classify(HIDE(1L << 40)) == 101 && classify(HIDE(-1)) == 1 && classify(HIDE(2)) == 52);
    CHECK(classify(HIDE(3)) == 2 && classify(HIDE(1000)) == 2 && classify(HIDE(0)) == 7 && classify(HIDE(1001)) == 52);
    CHECK(duff(HIDE(7)) == 7 && duff(HIDE(8)) == 8 && tangle(HIDE(0)) == 25 && tangle(HIDE(1)) == 26);
    CHECK(which('a') == 1 && which(1.0f) == 2 && which((float4)(1)) == 3 && which(out) == 4);
    CHECK(which((const global int *)out) == 5);

    int total = 0;
#pragma unroll 2
    for (int i = 0; i < HIDE(10); i++) {
        const int square = i * i;
        switch (i) { case 1: continue; case 2: break; }
        if (({ if (i == 5) break; square > 100; })) return;
        total += square;
    }
    do { if (total++ < 31) continue; total *= 2; } while (total < 40);
    CHECK(total == 64);

    local int scratch[4];
    scratch[HIDE(2)] = 6;
    store(out + 1000, scratch[2]);
    CHECK(out[1000] == 6);
}
