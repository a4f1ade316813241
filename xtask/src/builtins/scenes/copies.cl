kernel void copies(global float4 *in, global float4 *copied) {
    local float4 tile[64];
    size_t group = get_group_id(0) + get_num_groups(0) * get_group_id(1), item = get_local_linear_id();
    prefetch(in, 8);
    event_t events[2];
    events[0] = async_work_group_copy(tile, in + 32 * group, 32, 0);
    events[1] = async_work_group_strided_copy(tile + 32, in + group, 32, 3, 0);
    wait_group_events(2, events);
    float4 mirrored = tile[63 - item];
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    tile[item] = mirrored.wzyx;
    barrier(CLK_LOCAL_MEM_FENCE | (group % 2 ? CLK_GLOBAL_MEM_FENCE : 0));
    event_t event = async_work_group_copy(copied + 256 * group, tile, 64, 0);
    event = async_work_group_strided_copy(copied + 256 * group + 64, tile, 64, 2, event);
    wait_group_events(1, &event);
}

kernel void fences(global uint *counts) {
    uint item = get_global_linear_id();
    atomic_add(counts, item);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    read_mem_fence(CLK_LOCAL_MEM_FENCE);
    write_mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    counts[1 + item] = work_group_broadcast(item, 3, 1) + 256 * work_group_broadcast(item, 5, 0, 1);
}

__attribute__((intel_reqd_sub_group_size(8)))
kernel void blocks(global uint *source, global uint *moved) {
    uint start = 64 * (get_global_linear_id() / 8);
    intel_sub_group_block_write4(moved + start, intel_sub_group_block_read4(source + start).wzyx);
    ushort2 halves = intel_sub_group_block_read_us2((global ushort *)(source + start));
    intel_sub_group_block_write_us2((global ushort *)(moved + start + 32), halves.yx);
}
