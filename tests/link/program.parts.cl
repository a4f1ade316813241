#include "program.h"

struct counter { int total; };

constant int *constant last_prime = &primes[3];

OVERLOADED int measure(Pair pair) { return 100 * pair.weight + (int)pair.scale; }
OVERLOADED int measure(int number) { return twice(number) * 1000; }
Pair swapped(Pair pair) { return (Pair){(int)pair.scale, pair.weight}; }
global struct counter *counter_at(global int *cell) { return (global struct counter *)cell; }
void count(global struct counter *counter, int amount) { counter->total += amount; }
