// `out` starts as zeros. Its first word counts the checks, and the lines of those that fail follow.
// The last word stays 0, and no compiler can know that: `HIDE` keeps a value from being folded.
static void record(global int *out, int holds, int line) {
    out[0]++;
    for (int at = 1; !holds; at++) {
        holds = out[at] == 0;
        if (holds) out[at] = line;
    }
}

#define CHECK(condition) record(out, (condition), __LINE__)
#define HIDE(value) (out[1023] ? (__typeof__(value))0 : (value))
