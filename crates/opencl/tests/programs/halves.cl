// Not for pocl, which has no cl_khr_fp16.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

constant half limits[] = {HALF_MAX, HALF_MIN, 1.0h / 3};

kernel void test(global int *out) {
    CHECK(2048.0h + 1.0h == 2048 && HIDE(2048.0h) + HIDE(3.0h) == 2052 && sizeof(1.0h + 1) == 2);
    CHECK(as_ushort(limits[HIDE(0)]) == 0x7BFF && as_ushort(limits[HIDE(1)]) == 0x400 && as_ushort(limits[2]) == 0x3555);
    half4 h = (half4)(HIDE(1.5f), 2, 3, 4) * 2;
    CHECK(h.x == 3 && all((h > 4) == (short4)(0, 0, -1, -1)));
}
