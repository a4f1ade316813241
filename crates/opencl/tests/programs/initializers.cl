#include "check.h"

typedef struct { int a; float2 v; char text[4]; struct { short x, y; } inner[2]; } Entry;
typedef union { char c; double d; int i[2]; } Either;

constant int grid[][3] = {1, 2, 3, {4}, [3][1] = 7, 8, 9};
constant Entry entries[] = {{1, (float2)(0.5f, -0.0f), "abc", 1, 2, 3}, {.inner[1].y = 6, .a = 2, 1.5f, {'x'}}};
constant Either eithers[] = {{1}, {.d = 1.0}, {.i[1] = 5}};
constant char text[] = "a\tb" "\x41\101", exact[2] = "hi";
constant int *constant middle = &grid[1][0] + 1 - 1;
constant char *constant words[] = {"one", text + 2, 0};
constant struct { constant Entry *entry; int count; } index = {entries + 1, sizeof entries / sizeof *entries};
constant int folded = 3 * 4 + (1 < 2), again = folded << 33;
constant float4 vector = (float4)(1, (float2)(2, 3), 4) * 2;
constant bool truths[] = {0, 2, 0.5f};
constant ushort large[70000] = {1, [69999] = 2};

kernel void test(global int *out) {
    int one = HIDE(1);
    CHECK(sizeof grid == 60 && grid[one][0] == 4 && grid[one][1] == 0 && grid[3][2] == 8 && grid[4][one - 1] == 9);
    CHECK(entries[0].inner[one].x == 3 && entries[0].text[2] == 'c' && as_int(entries[one - 1].v.y) == INT_MIN);
    CHECK(entries[one].a == 2 && entries[one].v.y == 1.5f && entries[one].text[0] == 'x' && entries[one].inner[1].y == 6);
    CHECK(eithers[0].c == 1 && eithers[one].i[1] == 0x3FF00000 && eithers[2].i[one] == 5);
    CHECK(sizeof text == 6 && text[one] == 9 && text[3] == 'A' && text[4] == 'A' && exact[one] == 'i');
    CHECK(*middle == 4 && words[0][one] == 'n' && *words[one] == 'b' && !words[one + 1]);
    CHECK(index.entry->a == 2 && index.count == 2 && again == 26 && vector.z == 6);
    CHECK(truths[one] == 1 && truths[one + 1] == 1 && large[one * 69999] == 2 && large[one - 1] == 1 && !large[one]);

    for (int round = 0; round < 2; round++) {
        int fresh[20] = {round, [10] = 3}, seven = (int[]){round, 7}[one];
        char name[8] = "ab";
        CHECK(fresh[0] == round && fresh[10] == 3 && fresh[19] == 0 && seven == 7 && name[2] == 0 && name[7] == 0);
        fresh[19] = fresh[10] = name[7] = 1;
    }
    Entry first = {.inner = {{1, 2}, {3, 4}}, .inner[0] = {one}}, pair[2] = {first, {one}};
    CHECK(first.inner[0].y == 0 && pair[0].inner[1].y == 4 && pair[1].a == 1 && pair[1].v.x == 0);
}
