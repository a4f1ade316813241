#define SCALE(v) ((v) * 2.0)
struct point { float height; };

kernel void k(global float4 *out, local int *scratch, struct point p) {
    int id = get_globl_id(0);
    flaot4 sum = 0;
    out[0] = SCALE(out[1]);
    out[1].x = p.hieght + sum.x;
    global int *wrong = scratch;
    out[2] = dot(out[0], (int4)(1));
    out[3] = sqrt(2)
}
