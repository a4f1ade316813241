// Blurs a row of numbers with a window of five.
constant float weights[] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

kernel void blur(global const float *in, global float *out, int length) {
    const int at = get_global_id(0);
    float sum = 0;
    for (int offset = -2; offset <= 2; offset++) {
        sum += weights[offset + 2] * in[clamp(at + offset, 0, length - 1)];
    }
    out[at] = sum;
}
