// Runs a block of threads as coroutines. Those of one warp that wait at one call make that call together.
// Built without optimization, the order of calls' addresses is the source's, so letting the earliest call go first
// runs a branch before what follows it, as hardware does.
#pragma once
#include <math.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#define __global__
#define __device__
#define __forceinline__ inline
#define __shared__ static

struct dim3 { unsigned x, y, z; };
static dim3 threadIdx, blockIdx, blockDim, gridDim = {1, 1, 1};
static const int warpSize = LANES;

namespace simulation {

// What the lanes brought to a call. An absent lane has rubbish.
struct Meeting {
  uint64_t present, values[LANES];
  uint64_t where(std::function<bool(uint64_t)> test) const {
    uint64_t lanes = 0;
    for (int lane = 0; lane < LANES; lane++) lanes |= uint64_t(test(values[lane])) << lane;
    return lanes & present;
  }
};

struct Thread {
  enum { ready, in_warp_call, in_barrier, done } state;
  ucontext_t context;
  void* first_frame;
  std::vector<void*> call_path;
  uint64_t value;
  Meeting meeting;
  char stack[1 << 16];
};

static Thread threads[256];
static ucontext_t scheduler;
static std::function<void()> kernel;

inline void require(bool holds, const char* what) {
  if (!holds) fprintf(stderr, "thread %u: %s\n", threadIdx.x, what), exit(1);
}

inline int lane() { return threadIdx.x % LANES; }

inline Meeting meet(uint64_t value) {
  Thread& self = threads[threadIdx.x];
  self.call_path.clear();
  for (void** frame = (void**)__builtin_frame_address(0); frame != self.first_frame; frame = (void**)frame[0])
    self.call_path.insert(self.call_path.begin(), frame[1]);
  self.value = value, self.state = Thread::in_warp_call;
  swapcontext(&self.context, &scheduler);
  return self.meeting;
}

inline void start() {
  threads[threadIdx.x].first_frame = __builtin_frame_address(0);
  kernel();
  threads[threadIdx.x].state = Thread::done;
}

inline bool release_earliest_call(Thread* warp, int count) {
  Thread* earliest = nullptr;
  for (Thread* thread = warp; thread < warp + count; thread++)
    if (thread->state == Thread::in_warp_call && (!earliest || thread->call_path < earliest->call_path)) earliest = thread;
  if (!earliest) return false;
  Meeting meeting = {};
  for (int lane = 0; lane < LANES; lane++) {
    const bool is_present = lane < count && warp[lane].state == Thread::in_warp_call && warp[lane].call_path == earliest->call_path;
    meeting.present |= uint64_t(is_present) << lane;
    meeting.values[lane] = is_present ? warp[lane].value : 0xbad0bad1bad2bad3;
  }
  for (int lane = 0; lane < count; lane++)
    if (meeting.present >> lane & 1) warp[lane].meeting = meeting, warp[lane].state = Thread::ready;
  return true;
}

inline void launch(int count, std::function<void()> body) {
  kernel = body, blockDim = {unsigned(count), 1, 1};
  for (Thread* thread = threads; thread < threads + count; thread++) {
    getcontext(&thread->context);
    thread->context.uc_stack.ss_sp = thread->stack, thread->context.uc_stack.ss_size = sizeof thread->stack;
    thread->context.uc_link = &scheduler, thread->state = Thread::ready;
    makecontext(&thread->context, start, 0);
  }
  for (bool moves = true; moves;) {
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++)
      if (threads[threadIdx.x].state == Thread::ready) swapcontext(&scheduler, &threads[threadIdx.x].context);
    moves = false;
    for (int first = 0; first < count; first += LANES) moves |= release_earliest_call(threads + first, std::min(LANES, count - first));
    if (moves) continue;
    for (Thread* thread = threads; thread < threads + count; thread++)
      if (thread->state == Thread::in_barrier) thread->state = Thread::ready, moves = true;
  }
}

// Runs a kernel on several inputs, and prints what it wrote.
inline void show(const char* name, void (*kernel)(const int*, long long*), int count) {
  uint32_t state = 1;
  for (uint32_t spread : {2u, 5u, 2001u}) {
    std::vector<int> in(256);
    std::vector<long long> out(256);
    for (int& value : in) state = state * 1664525 + 1013904223, value = int((state >> 12) % spread) - int(spread / 2);
    launch(count, [&] { kernel(in.data(), out.data()); });
    printf("%s/%d/%u:", name, count, spread);
    for (long long value : out) printf(" %llx", value);
    printf("\n");
  }
}

}  // namespace simulation

#define SHOW(kernel, count) simulation::show(#kernel, kernel, count)

inline void __syncthreads() {
  simulation::Thread& self = simulation::threads[threadIdx.x];
  self.state = simulation::Thread::in_barrier;
  swapcontext(&self.context, &simulation::scheduler);
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline unsigned __brev(unsigned bits) { return __builtin_bitreverse32(bits); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return (uint64_t(high) << 32 | low) << (by & 31) >> 32; }
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) { return (uint64_t(high) << 32 | low) << std::min(by, 32u) >> 32; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return (uint64_t(high) << 32 | low) >> (by & 31); }
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) { return (uint64_t(high) << 32 | low) >> std::min(by, 32u); }
