kernel void print(global char *in) {
    if (get_global_linear_id() != 0) return;
    printf("plain\n");
    printf("%d %u %hhd %lx %c %%\n", in[0], (uchar)in[1], in[2], (ulong)in[3] << 40, 'k');
    printf("%f %8.3e %g %s\n", in[4] * 0.25f, in[5] * 1e100, 0.5f, "text");
    printf("%v4hlf %v2hhd %v3hlx\n", (float4)(in[6], 1, 2, 3), (char2)(in[7], -1), (int3)(10, 11, in[8]));
}
