#include "check.h"

// Once folded by the compiler, and once worked out by the device.
#define BOTH(a, operator, b, result) CHECK(((a) operator (b)) == (result) && (HIDE(a) operator HIDE(b)) == (result))

static int bump(int *counter) { return ++*counter; }

kernel void test(global int *out) {
    BOTH(-7, /, 2, -3);
    BOTH(-7, %, 2, -1);
    BOTH(-7, /, 2u, 0x7FFFFFFC);
    BOTH(-1, <, 1u, 0);
    BOTH(-1L, <, 1u, 1);
    BOTH(1, <<, 33, 2);
    BOTH(1L, <<, 33, 0x200000000);
    BOTH(-8, >>, -31, -4);
    BOTH((uchar)1, <<, 8, 256);
    BOTH(0xFFFFFFFF, +, 1, 0);
    BOTH(4294967295, +, 1, 0x100000000);
    BOTH(16777216.0f, +, 1, 16777216.0f);
    BOTH(16777216.0f, +, 1.0, 16777217);
    BOTH(NAN, !=, NAN, 1);
    BOTH(NAN, >=, NAN, 0);
    BOTH(0.5f, &&, 2, 1);
    CHECK(!HIDE(NAN) == 0 && as_uint(-HIDE(0.0f)) == 0x80000000 && (bool)HIDE(0.25f));
    CHECK(0x1.8p1f == 3 && 0x.1p-145f == as_float(1) && 1.e1f == 10 && '\377' == -1 && 'ab' == 0x6162 && 017 == 15);
    CHECK((int)HIDE(-2.9f) == -2 && (uint)HIDE(3e9f) == 3000000000u && (float)HIDE(ULONG_MAX) == 0x1p64f);

    char c = HIDE(100);
    c += 100;
    uchar u = HIDE(3);
    u *= 1.5f;
    bool b = HIDE(0);
    b--;
    int i = HIDE(5), a[3] = {0};
    i += bump(&i);
    CHECK(c == -56 && u == 4 && b == 1 && i == 12);
    i = 0;
    a[i++] += 2;
    CHECK(i == 1 && a[0] == 2 && (i || bump(&i)) && i == 1 && (bump(&i) ?: 9) == 2 && (i--, i) == 1);

    int4 n = (int4)(HIDE(1), (int2)(-2, 3), 4), truth = n > 0;
    CHECK(all(truth == (int4)(-1, 0, -1, -1)) && all((!n) == 0) && all((int4)true == -(int4)(true)));
    CHECK(all((n ? 1 : 2) == (int4)(2, 1, 2, 2)) && all((n && truth) == truth) && all(n << 33 == n * 2));
    n.wx = n.xy;
    n.hi.x += 10;
    n[HIDE(1)]++;
    CHECK(all(n == (int4)(-2, -1, 13, 1)) && n[HIDE(2)] == 13);
    CHECK(all((char2)(HIDE(1)) << (char)9 == (char)2) && sizeof((double2)(1) < 2) == 16 && vec_step(int3) == 4);
    float3 t = (float3)(HIDE(1.0f), 2, 3);
    t.hi = (float2)(5, 6);
    CHECK(t.z == 5 && as_int4(t).y == 0x40000000 && as_float3((int4)(HIDE(0x3F800000))).z == 1);
    CHECK(__builtin_bswap32(HIDE(0x01020304)) == 0x04030201 && as_ushort2(HIDE(0x10002)).x == 2);

    global int4 *shared = (global int4 *)(out + 1000);
    shared->yz = (int2)(1, 2);
    (*shared)[HIDE(3)] = 7;
    CHECK(out[1000] == 0 && out[1001] == 1 && out[1002] == 2 && out[1003] == 7);
}
