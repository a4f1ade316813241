#define O __attribute__((overloadable))
struct S { int a; }; typedef struct { float x; } T; union U { int i; }; typedef struct S Alias;
O void f(struct S a) {}
O void f(T a, T b) {}
O void f(global const Alias *a, struct S b, global const struct S *c) {}
O void f(union U *a, union U *b, union U c) {}
O void f(global int **a, global int *b) {}
O void f(global float4 *const local *a, float4 b) {}
O void f(global int (*a)[4], global int (*b)[4]) {}
O void f(const local T (*a)[2][3], T b, local T (*c)[3]) {}
O void f(int (*a)[4], int (*b)[], float4 c, float4 d) {}
O void f(global char *restrict *a, global char *b) {}
