#define OVERLOADED __attribute__((overloadable))

typedef struct { int weight; float scale; } Pair;
struct counter;

extern constant int primes[];
extern constant int *constant last_prime;

OVERLOADED int measure(Pair pair);
OVERLOADED int measure(int number);
Pair swapped(Pair pair);
global struct counter *counter_at(global int *cell);
void count(global struct counter *counter, int amount);
kernel void fill(global int *out, int value);

static inline int twice(int number) { return 2 * number; }
