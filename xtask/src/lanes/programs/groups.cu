// Reductions over tiles and over a coalesced group.
#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "mix.cuh"

namespace cg = cooperative_groups;

struct Extent { int low, high; long long count; };

__global__ void groups(const int* in, long long* out) {
  const int v = in[threadIdx.x];
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  auto quad = cg::tiled_partition<4>(cg::this_thread_block());
  mix(out, cg::reduce(tile, v, cg::plus<int>()));
  mix(out, (long long)cg::reduce(tile, v * 0.5, cg::less<double>()));
  mix(out, cg::reduce(quad, v, cg::greater<int>()));
  mix(out, cg::reduce(quad, v, cg::bit_and<int>()) + cg::reduce(quad, v, cg::bit_or<int>()) + cg::reduce(tile, v, cg::bit_xor<int>()));
  const Extent all = cg::reduce(tile, Extent{v, v, 1}, [](Extent a, Extent b) {
    return Extent{a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high, a.count + b.count};
  });
  mix(out, all.high - all.low + all.count);
  if (v % 3 && threadIdx.x < 32) mix(out, cg::reduce(cg::coalesced_threads(), v, cg::plus<int>()));
}

#ifdef LANES
int main() { SHOW(groups, 128); }
#endif
