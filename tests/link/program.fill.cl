constant int primes[4] = {2, 3, 5, 7};

kernel void fill(global int *out, int value) { out[4 * get_global_id(0)] = value + get_global_id(0); }
