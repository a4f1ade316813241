int space_of(int *pointer) {
    return (to_global(pointer) != 0) + 2 * (to_local(pointer) != 0) + 4 * (to_private(pointer) != 0);
}

kernel void casts(global int *spaces) {
    local int shared;
    int own;
    global int *mine = spaces + 8 * get_global_linear_id();
    mine[0] = space_of(mine);
    mine[1] = space_of(&shared);
    mine[2] = space_of(&own);
    mine[3] = get_fence((int *)mine) & CLK_GLOBAL_MEM_FENCE;
    mine[4] = get_fence((int *)&shared) & CLK_LOCAL_MEM_FENCE;
    mine[5] = as_int(frexp(24.0f, (int *)mine + 6));
}

kernel void contention(global atomic_uint *totals, global atomic_float *sum) {
    uint item = get_global_linear_id(), seen = atomic_load(totals);
    while (!atomic_compare_exchange_weak(totals, &seen, seen + item)) {}
    atomic_fetch_max_explicit(totals + 1, item << 25, memory_order_relaxed);
    atomic_fetch_sub_explicit(totals + 2, item, memory_order_acq_rel, memory_scope_device);

    global atomic_float *mine = sum + 2 * item;
    float guess = item % 2;
    atomic_store(mine, 1.0f);
    bool was_right = atomic_compare_exchange_strong(mine, &guess, 5.0f);
    atomic_store_explicit(mine + 1, guess + 10 * was_right, memory_order_release);
}
