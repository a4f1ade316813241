static int square(int x) { return x * x; }

kernel void answer(global int *out) {
    int pair[2] = {3, 4};
    *out = square(pair[0] + pair[1]);
}
