// Needs no header, so that clangs from before there was one compile it too.
typedef float float4 __attribute__((ext_vector_type(4)));
typedef int int2 __attribute__((ext_vector_type(2)));
unsigned long __attribute__((overloadable, const)) get_global_id(unsigned);
float4 __attribute__((overloadable)) read_imagef(read_only image2d_t, sampler_t, int2);

typedef struct Node { global struct Node *next; float4 value; char tag[3]; } Node;
constant float weights[] = {0.25f, 0.1f, -0.0f};

static Node weigh(Node node, int n) {
    for (int i = 0; i < n; i++) node.value.zx += weights[i % 3] * node.value.yw;
    return node;
}

kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void blend(global Node *restrict nodes, read_only image2d_t image, sampler_t sampler, int n) {
    local int counts[8];
    int id = get_global_id(0);
    Node node = weigh(nodes[id], n);
    switch (id & 3) {
    case 0: counts[id & 7] = n; break;
    case 2: node.value = read_imagef(image, sampler, (int2)(id, counts[1])); break;
    }
    nodes[id] = node;
}
