// Entry points that Vulkan can take only after legalization: resources sit in structures, locals and parameters.

Texture2D<float4> pictures[3] : register(t0);
SamplerState smooth : register(s4);
SamplerComparisonState compare : register(s5);
Texture2D<float> depths : register(t6);
RWTexture2D<float4> canvas : register(u7);
struct Particle { float3 place; float mass; float4 history[3]; };
RWStructuredBuffer<Particle> particles : register(u8);
StructuredBuffer<Particle> earlier : register(t11);
RWByteAddressBuffer bytes : register(u9);
cbuffer Scene : register(b10) { float4x4 view; row_major float3x3 turn; float4 weights[4]; int mode; };

struct Material { Texture2D<float4> picture; SamplerState filter; float scale; };
struct Layers { Material layers[2]; };
struct Varying { float4 position : SV_Position; float2 place : TEXCOORD0; nointerpolation uint kind : KIND; };

static Material current;
groupshared float sums[64];

Material material(int index) {
    Material made;
    made.picture = pictures[index];
    made.filter = smooth;
    made.scale = weights[index].x;
    return made;
}

float4 look_up(Material from, float2 place) {
    if (from.scale == 0) return 0;
    return from.picture.SampleLevel(from.filter, place * from.scale, 0);
}

void choose(out Texture2D<float4> picture, bool is_first) {
    if (is_first) picture = pictures[0];
    else picture = pictures[2];
}

float4 blend(float2 place) {
    Layers all;
    [unroll] for (int made = 0; made < 2; made++) all.layers[made] = material(made);
    float4 sum = 0, copied[4] = weights;
    [unroll] for (int layer = 0; layer < 2; layer++) sum += look_up(all.layers[layer], place) * copied[mode + layer];
    [loop] for (int step = 0; step < mode; step++) {
        switch (step & 3) {
        case 0: sum.xyz = mul(turn, sum.xyz); break;
        case 1: continue;
        default: if (sum.w > 1) return sum;
        }
    }
    return sum;
}

Varying vert_main(float3 position : POSITION, uint index : SV_VertexID) {
    Varying result = (Varying)0;
    current = material(1);
    result.position = mul(view, float4(position, 1)) + look_up(current, position.xy);
    result.kind = index;
    return result;
}

float4 frag_main(Varying given) : SV_Target {
    Texture2D<float4> picture;
    choose(picture, true);
    float4 color = blend(given.place) * picture.Sample(smooth, given.place + ddx(given.place));
    clip(color.a - 0.5);
    return color * depths.SampleCmp(compare, given.place, color.r);
}

void push(StructuredBuffer<Particle> all, uint index, float4 force) {
    Particle one = all[index];
    one.history[index % 3] = force;
    particles[index] = one;
}

[numthreads(64, 1, 1)]
void comp_main(uint3 id : SV_DispatchThreadID, uint local : SV_GroupIndex) {
    sums[local] = particles[id.x].mass;
    GroupMemoryBarrierWithGroupSync();
    push(earlier, id.x, blend(sums[local ^ 1]));
    RWTexture2D<float4> target = canvas;
    uint before;
    bytes.InterlockedAdd(0, 1u, before);
    target[id.xy] = asfloat(bytes.Load4(before * 16));
}

[maxvertexcount(3)]
void geom_main(triangle Varying corners[3], inout TriangleStream<Varying> stream) {
    for (int corner = 0; corner < 3; corner++) {
        Varying moved = corners[corner];
        moved.position += blend(moved.place);
        stream.Append(moved);
    }
}
