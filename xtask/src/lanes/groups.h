// The part of cooperative groups that CUDA and every ROCm have.
#pragma once
#include "threads.h"

namespace cooperative_groups {

struct group {
  uint64_t members;
  unsigned size() const { return __popcll(members); }
  unsigned thread_rank() const { return __popcll(members & ((1ull << simulation::lane()) - 1)); }
  int shfl(int value, int rank) const {
    uint64_t rest = members;
    while (rank--) rest &= rest - 1;
    return simulation::meet(value).values[__builtin_ctzll(rest)];
  }
};

struct thread_block {};
inline thread_block this_thread_block() { return {}; }
inline group coalesced_threads() { return {simulation::meet(0).present}; }
template <int Size> group tiled_partition(thread_block) { return {((1ull << Size) - 1) << (simulation::lane() & -Size)}; }

}  // namespace cooperative_groups
