// Host C++, for what OpenCL C never needs: exceptions, virtual tables, templates, comdats and thread-local data.
namespace shapes {
enum class Side : signed char { left = -1, right = 1 };
enum Wide : unsigned long long { top = ~0ull };

struct Shape {
    virtual ~Shape() {}
    virtual long double area() const = 0;
    unsigned bits : 3;
    static int count;
};
int Shape::count = 3;

template <class T, int N, class... Rest> struct Grid : virtual Shape {
    T cells[N][2];
    long double area() const override { return cells[N - 1][1] * 1.5L; }
};
inline namespace detail {
typedef float Four __attribute__((vector_size(16)));
union Bits { Four lanes; __int128 whole; };
}
}
using namespace shapes;
using shapes::Side;

struct Guard { Guard(); ~Guard(); };
void risky(int, ...);
thread_local Guard guard;
extern "C" int twice(int x) { return x * 2; }
extern "C" int again(int) __attribute__((weak, alias("twice")));
Wide wide;
long double (Shape::*member)() const = &Shape::area;

Shape *make(Side side, volatile int &shared, Bits bits, int n) {
    static void *const labels[] = {&&first, &&second};
    goto *labels[n & 1];
first:
    __sync_val_compare_and_swap(&shared, 1, 2);
second:
    __atomic_fetch_add(&shared, int(bits.whole >> 70), __ATOMIC_ACQ_REL);
    try {
        Guard inner;
        char room[n];
        for (int i = 0; i < n; i++) room[i] = [=] { return twice(i) + int(side); }();
        risky(n, room, bits.lanes * bits.lanes);
    } catch (const Shape &) {
        asm volatile("" : "+r"(n) : : "memory");
        throw;
    }
    switch (n) {
    case 1: case 7: return new Grid<float, 3, int, char>;
    case 9: return new Grid<short, 1>;
    default: return nullptr;
    }
}
