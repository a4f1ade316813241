typedef struct { char tag; int3 where; } item;
typedef enum colour { RED } colour_t;
union bits { float4 reals; uint4 words; };

constant sampler_t linear = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
void k(const global item *restrict items, const colour_t colour, union bits bits, char small, sampler_t sampler,
       read_only image2d_t in, write_only image3d_t out, local long *counter) {
    local item first;
    first = *items;
    float4 texel = read_imagef(in, linear, (int2)(abs(small), *(uint *)&sampler));
    write_imagef(out, (int4)(atom_inc(counter)), texel * bits.reals + -vload4(0, (global float *)items));
    printf("%f", texel.x);
}
