// Each line that must be found says so, and no other line may be.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

static int halved(int n) { return n / 2; }
static void store(int *to, int n) { *to = n; }
static void wait_for_all(void) { SYNC; } // found

kernel void early_exit(int n) {
    if (get_global_id(0) >= n) return;
    SYNC; // found
}

kernel void uneven_loop(int n) {
    for (int i = get_local_id(0); i < n; i += 64) SYNC; // found
}

kernel void in_a_call(void) {
    if (get_local_id(0) == 0) wait_for_all();
}

kernel void through_memory(global int *counter) {
    int ticket;
    store(&ticket, atomic_inc(counter));
    if (ticket) SYNC; // found
}

kernel void set_by_some(void) {
    int flag = 0;
    if (get_local_id(0) > 3) flag = 1;
    if (flag) SYNC; // found
}

kernel void copied_by_some(local int *to, global int *from) {
    if (get_local_id(0) == 0) async_work_group_copy(to, from, 4, 0); // found
}

kernel void reduction(local int *sums, global int *limits) {
    int i = halved(get_local_id(0));
    if (i) sums[i] = 0;
    SYNC;
    for (i = halved(get_local_size(0)); i > limits[get_group_id(0)]; i /= 2) {
        if (get_local_id(0) >= i) continue;
        sums[get_local_id(0)] += 1;
    }
    for (i = halved(get_local_size(0)); i > 0; i /= 2) SYNC;
}

kernel void parts(int n) {
    struct { int own, shared; } both;
    store(&both.own, get_local_id(0));
    store(&both.shared, n);
    if (both.shared) SYNC;
    store(&both.own, n);
    if (both.own) SYNC;
}

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void one_row(int rows) {
    if (get_global_id(1) >= rows) return;
    SYNC;
}

kernel void same_offset(int n) {
    int start = get_local_id(0), end = n + get_local_id(0);
    for (int i = start; i < end; i += 64) SYNC;
}

kernel void two_offsets(global int *data) {
    if (get_local_id(0) < get_local_id(1)) SYNC; // found
    if (data[get_local_id(0)] < data[get_local_id(0) + 1]) SYNC; // found
}

kernel void greatest(local int *all) {
    int most = all[get_local_id(0)];
    for (int i = 0; i < get_local_size(0); i++) most = max(most, all[i]);
    if (most) SYNC;
}
