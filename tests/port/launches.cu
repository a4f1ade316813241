#include <cuda_runtime.h>
#include <ostream>
#include <vector>
template <class T> struct Box;
template <class T> std::ostream &operator<<(std::ostream &, const Box<T> &);
template <class T> struct Box { friend std::ostream &operator<<<T>(std::ostream &, const Box<T> &); };
namespace app { template <class T, int N> __global__ void fill(T *) {} }
__global__ void idle() {}
__global__ void set_int(int *) {}
#define LAUNCH(type, ...) set_##type<<<1, 1>>>(__VA_ARGS__)
#define SHAPE 1, 32
void run(int *p, int n, cudaStream_t s, void (*table[])()) {
  std::vector<std::vector<std::vector<int>>> cube(1);
  app::fill<int, 2><<<dim3(n >> 1, 2), 64, sizeof(int), s>>>(p);
  if (n) ::idle <<< 1,2,0 >>> ();
  else (*table[0]) << < 1, 1 >> > ();
  set_int<<<n, // blocks
            1>>>(
      p);
  idle<<<SHAPE>>>();
}
