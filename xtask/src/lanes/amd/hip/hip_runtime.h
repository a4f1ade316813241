// What every ROCm has for work across a wavefront of LANES lanes, and nothing of CUDA's.
#pragma once
#include "../../threads.h"

inline unsigned __lane_id() { return simulation::lane(); }
inline unsigned long long __ballot(int vote) { return simulation::meet(vote).where([](uint64_t vote) { return vote != 0; }); }
inline int __shfl(int value, int lane) {
  simulation::require(lane >= 0 && lane < LANES, "old releases do not wrap a lane number");
  return simulation::meet(value).values[lane];
}
// The coroutines are in step only at a call, so without this one a lane would read before the others write.
inline void __builtin_amdgcn_wave_barrier() { simulation::meet(0); }
inline void __builtin_amdgcn_fence(int, const char*) {}
inline void __builtin_amdgcn_s_sleep(int) {}
