#include "check.h"

typedef struct { char c; int3 v; short s; } Mixed;
typedef struct __attribute__((packed)) { char c; long l; int a[2]; Mixed m; } Packed;
typedef struct { char c; int i __attribute__((aligned(32))); } __attribute__((aligned(64))) Aligned;
#pragma pack(push, 2)
typedef struct { char c; int i; } Pragma;
#pragma pack(pop)
typedef union { char c; uint u; float f; uchar4 bytes; struct { ushort low, high; }; } Word;
typedef struct Node { int value; struct Node *next, *pair[2]; bool flag; } Node;
enum Colour { RED = -1, GREEN, BLUE = GREEN + 5 };

static Mixed changed(Mixed m, int by) {
    m.v += by;
    return m;
}

static int sum(Node *node) {
    int total = 0;
    for (; node; node = node->next) total += node->value;
    return total;
}

kernel void test(global int *out) {
    CHECK(sizeof(Mixed) == 48 && sizeof(Packed) == 65 && sizeof(Aligned) == 64 && sizeof(Pragma) == 6);
    CHECK(__builtin_offsetof(Packed, a[1]) == 13 && (size_t)&((Aligned *)0)->i == 32);
    CHECK(BLUE == 5 && (enum Colour)RED < 0);

    Mixed m = {1, (int3)(2, 3, 4), 5}, n = changed(m, HIDE(10));
    CHECK(m.v.z == 4 && n.v.z == 14 && n.s == 5 && changed(changed(n, 1), 2).v.x == 15);
    CHECK((HIDE(1) ? m : n).v.y == 3 && (m = n).v.y == 13 && m.v.x == 12);

    Packed p[2] = {[1] = {7, HIDE(-1L << 40), {8, 9}, m}};
    CHECK(p[1].l == -1L << 40 && p[1].a[1] == 9 && p[1].m.v.z == 14 && p[0].m.s == 0);
    CHECK(((char *)p)[65] == 7 && ((char *)p)[65 + 13] == 9);
    p[0].m = changed(p[1].m, 1);
    CHECK(p[0].m.v.x == 13);

    Aligned a[2] = {{1, 2}, {3, HIDE(4)}};
    CHECK((size_t)a % 64 == 0 && ((int *)a)[24] == 4);
    Pragma q = {1, HIDE(0x01020304)};
    CHECK(((char *)&q)[2] == 4);

    Word w = {.f = HIDE(1.0f)}, copy = w;
    CHECK(copy.u == 0x3F800000 && copy.high == 0x3F80 && copy.bytes.w == 0x3F);

    Node last = {3}, middle = {2, &last}, first = {1, &middle, {0, &last}, HIDE(4)};
    first.pair[1]->value *= 10;
    CHECK(sum(&first) == 33 && first.flag == 1 && !first.pair[0]);
}
