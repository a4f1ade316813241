#include "program.h"

kernel void test(global int *all) {
    global int *out = all + 4 * get_global_id(0);
    fill(all, 5);
    Pair pair = {3, 2.0f};
    out[1] = measure(swapped(pair)) + measure(twice(10));
    count(counter_at(out + 2), primes[get_global_id(0)]);
    out[3] = *last_prime;
}
