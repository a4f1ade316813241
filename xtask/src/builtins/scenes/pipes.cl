// Packets arrive in any order, so only their sum is kept.
kernel void produce(write_only pipe int2 channel, global int *totals) {
    int2 packet = (int2)(get_global_linear_id(), 1);
    atomic_add(totals, write_pipe(channel, &packet));

    reserve_id_t own = reserve_write_pipe(channel, 1);
    if (is_valid_reserve_id(own)) {
        write_pipe(channel, own, 0, &packet);
        commit_write_pipe(channel, own);
    }

    reserve_id_t shared = work_group_reserve_write_pipe(channel, 32);
    write_pipe(channel, shared, get_local_linear_id(), &packet);
    work_group_commit_write_pipe(channel, shared);
}

kernel void count(read_only pipe int2 channel, global int *totals) {
    totals[1] = get_pipe_num_packets(channel);
    totals[2] = get_pipe_max_packets(channel);
}

kernel void consume(read_only pipe int2 channel, global int *totals) {
    int2 packets[3];
    read_pipe(channel, packets + 0);

    reserve_id_t own = reserve_read_pipe(channel, 1);
    read_pipe(channel, own, 0, packets + 1);
    commit_read_pipe(channel, own);

    reserve_id_t shared = work_group_reserve_read_pipe(channel, 32);
    read_pipe(channel, shared, get_local_linear_id(), packets + 2);
    work_group_commit_read_pipe(channel, shared);

    int2 sum = packets[0] + packets[1] + packets[2];
    atomic_add(totals + 3, sum.x);
    atomic_add(totals + 4, sum.y);
}
