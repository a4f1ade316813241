// Written by `kferry port`, which replaces this file when it runs again. You may use it under any licence.
// It gives CUDA's warp functions and some PTX instructions their CUDA meaning on AMD GPUs.
// kferry: off
#ifndef KFERRY_HIP_H
#define KFERRY_HIP_H

#include <hip/hip_runtime.h>

#define KFERRY_DEVICE __device__ __forceinline__

namespace kferry {
namespace detail {

// CUDA has no shuffles of types narrower than int, so they are promoted.
template <class T> struct promoted { typedef T type; };
template <> struct promoted<bool> { typedef int type; };
template <> struct promoted<char> { typedef int type; };
template <> struct promoted<signed char> { typedef int type; };
template <> struct promoted<unsigned char> { typedef int type; };
template <> struct promoted<short> { typedef int type; };
template <> struct promoted<unsigned short> { typedef int type; };
template <class T> using value = typename promoted<T>::type;

// Passes a value of any plain type through `move`, 32 bits at a time.
template <class T, class Move> KFERRY_DEVICE T by_words(T v, Move move) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, (const void*)&v, sizeof(T));
  for (int& word : words) word = move(word);
  __builtin_memcpy((void*)&v, words, sizeof(T));
  return v;
}

template <class T> KFERRY_DEVICE T from_lane(T v, int lane) {
  return by_words(v, [=](int word) { return __shfl(word, lane); });
}

}  // namespace detail

// The operators of cooperative groups. `less` and `greater` give the value, not a bool.
#define KFERRY_OPERATOR(name, result) \
  template <class T> struct name { KFERRY_DEVICE T operator()(T a, T b) const { return result; } };
KFERRY_OPERATOR(plus, a + b)
KFERRY_OPERATOR(less, b < a ? b : a)
KFERRY_OPERATOR(greater, a < b ? b : a)
KFERRY_OPERATOR(bit_and, a & b)
KFERRY_OPERATOR(bit_or, a | b)
KFERRY_OPERATOR(bit_xor, a ^ b)
#undef KFERRY_OPERATOR

// For a tile or a coalesced group of any size. Every member gets the result.
template <class Group, class T, class Op> KFERRY_DEVICE auto reduce(const Group& group, T in, Op op) -> decltype(op(in, in)) {
  const int rank = group.thread_rank(), size = group.size();
  decltype(op(in, in)) v = in;
  for (int step = 1; step < size; step *= 2) {
    const int other = rank + step < size ? rank + step : rank;
    const auto theirs = detail::by_words(v, [&](int word) { return group.shfl(word, other); });
    if (other != rank) v = op(v, theirs);
  }
  return detail::by_words(v, [&](int word) { return group.shfl(word, 0); });
}

// A warp with a bit in Mask for each lane. A wavefront runs in step, so a mask only says whose values count.
template <class Mask> class warp {
  static KFERRY_DEVICE int size() { return sizeof(Mask) == 4 ? 32 : int(warpSize); }
  static KFERRY_DEVICE int first_lane() { return int(__lane_id()) & -size(); }
  static KFERRY_DEVICE Mask every_lane() { return Mask(~0ull >> (64 - size())); }
  // CUDA's full mask means every lane, however many there are.
  static KFERRY_DEVICE Mask named(Mask mask) { return mask == 0xffffffffu ? every_lane() : mask & every_lane(); }
  // The bits of a lane number that a shuffle reads.
  static KFERRY_DEVICE int lane_bits(int width) { return (width - 1) | (size() - 1); }

  template <class T, class Op> static KFERRY_DEVICE T fold(Mask mask, T v, Op op) {
    const Mask members = ballot_sync(mask, 1);
    if (!__ballot(members != every_lane())) {
      for (int step = size() / 2; step > 0; step /= 2) v = op(v, shfl_xor(v, step));
      return v;
    }
    T result = v;
    for (int lane = 0; lane < size(); lane++) {
      const T theirs = shfl(v, lane);
      if ((members >> lane & 1) && lane != int(lane_id())) result = op(result, theirs);
    }
    return result;
  }

 public:
  static KFERRY_DEVICE unsigned lane_id() { return __lane_id() & (size() - 1); }
  static KFERRY_DEVICE Mask lanemask_eq() { return Mask(1) << lane_id(); }
  static KFERRY_DEVICE Mask lanemask_lt() { return lanemask_eq() - 1; }
  static KFERRY_DEVICE Mask lanemask_le() { return lanemask_lt() | lanemask_eq(); }
  static KFERRY_DEVICE Mask lanemask_gt() { return every_lane() & ~lanemask_le(); }
  static KFERRY_DEVICE Mask lanemask_ge() { return every_lane() & ~lanemask_lt(); }
  static KFERRY_DEVICE unsigned warp_id() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / size();
  }

  template <class T> static KFERRY_DEVICE detail::value<T> shfl(T v, int lane, int width = size()) {
    return detail::from_lane<detail::value<T>>(v, (int(__lane_id()) & -width) | (lane & (width - 1)));
  }
  template <class T> static KFERRY_DEVICE detail::value<T> shfl_up(T v, unsigned delta, int width = size()) {
    const int self = __lane_id(), lane = self - int(delta & lane_bits(width));
    return detail::from_lane<detail::value<T>>(v, lane < (self & -width) ? self : lane);
  }
  template <class T> static KFERRY_DEVICE detail::value<T> shfl_down(T v, unsigned delta, int width = size()) {
    const int self = __lane_id(), lane = self + int(delta & lane_bits(width));
    return detail::from_lane<detail::value<T>>(v, lane > (self | (width - 1)) ? self : lane);
  }
  template <class T> static KFERRY_DEVICE detail::value<T> shfl_xor(T v, int bits, int width = size()) {
    const int self = __lane_id(), lane = self ^ (bits & lane_bits(width));
    return detail::from_lane<detail::value<T>>(v, lane > (self | (width - 1)) ? self : lane);
  }
#define KFERRY_SYNC(name) \
  template <class T> static KFERRY_DEVICE detail::value<T> name##_sync(Mask, T v, int other, int width = size()) { \
    return name(v, other, width); \
  }
  KFERRY_SYNC(shfl) KFERRY_SYNC(shfl_up) KFERRY_SYNC(shfl_down) KFERRY_SYNC(shfl_xor)
#undef KFERRY_SYNC

  static KFERRY_DEVICE Mask ballot(int vote) { return Mask(__ballot(vote) >> first_lane()); }
  static KFERRY_DEVICE int any(int vote) { return ballot(vote) != 0; }
  static KFERRY_DEVICE int all(int vote) { return ballot(!vote) == 0; }
  static KFERRY_DEVICE Mask activemask() { return ballot(1); }
  static KFERRY_DEVICE Mask ballot_sync(Mask mask, int vote) { return ballot(vote) & named(mask); }
  static KFERRY_DEVICE int any_sync(Mask mask, int vote) { return ballot_sync(mask, vote) != 0; }
  static KFERRY_DEVICE int all_sync(Mask mask, int vote) { return ballot_sync(mask, !vote) == 0; }
  static KFERRY_DEVICE int uni_sync(Mask mask, int vote) { return all_sync(mask, vote) | all_sync(mask, !vote); }

  template <class T> static KFERRY_DEVICE Mask match_any_sync(Mask mask, T v) {
    Mask same = ballot_sync(mask, 1);
    detail::by_words<detail::value<T>>(v, [&](int word) -> int {
      for (int bit = 0; bit < 32; bit++) {
        const Mask ones = ballot(word >> bit & 1);
        same &= word >> bit & 1 ? ones : ~ones;
      }
      return word;
    });
    return same;
  }
  template <class T> static KFERRY_DEVICE Mask match_all_sync(Mask mask, T v, int* all_same) {
    *all_same = match_any_sync(mask, v) == ballot_sync(mask, 1);
    return *all_same ? named(mask) : 0;
  }

  template <class T> static KFERRY_DEVICE auto reduce_add_sync(Mask mask, T v) -> decltype(+v) {
    return fold<unsigned>(mask, v, plus<unsigned>());
  }
  template <class T> static KFERRY_DEVICE auto reduce_min_sync(Mask mask, T v) -> decltype(+v) {
    return fold(mask, +v, less<decltype(+v)>());
  }
  template <class T> static KFERRY_DEVICE auto reduce_max_sync(Mask mask, T v) -> decltype(+v) {
    return fold(mask, +v, greater<decltype(+v)>());
  }
  static KFERRY_DEVICE unsigned reduce_and_sync(Mask mask, unsigned v) { return fold(mask, v, bit_and<unsigned>()); }
  static KFERRY_DEVICE unsigned reduce_or_sync(Mask mask, unsigned v) { return fold(mask, v, bit_or<unsigned>()); }
  static KFERRY_DEVICE unsigned reduce_xor_sync(Mask mask, unsigned v) { return fold(mask, v, bit_xor<unsigned>()); }
};

// CUDA's warp: each half of a wavefront of 64 is one.
typedef warp<unsigned> warp32;
constexpr int warp32_size = 32;
// The whole wavefront, for code that is written in terms of warpSize.
typedef warp<unsigned long long> wave;

// The lanes are in step already; this orders their accesses to memory.
KFERRY_DEVICE void syncwarp(unsigned long long = 0) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// CUDA sleeps between 0 and twice the time, and 1 ms at most. One step here is up to 64 cycles.
KFERRY_DEVICE void nanosleep(unsigned ns) {
  for (unsigned steps = (ns < 1000000 ? ns : 1000000) / 64; steps > 0; steps--) __builtin_amdgcn_s_sleep(1);
}

namespace ptx {

template <class T> KFERRY_DEVICE T low_bits(unsigned count) { return count < 8 * sizeof(T) ? (T(1) << count) - 1 : ~T(0); }

template <class T> KFERRY_DEVICE T bfe(T a, unsigned start, unsigned length) {
  const unsigned bits = 8 * sizeof(T);
  start &= 255, length &= 255;
  if (length == 0) return 0;
  if (start >= bits) return a < T(0) ? ~T(0) : T(0);
  if (length > bits - start) length = bits - start;
  return T((unsigned long long)a << (bits - start - length)) >> (bits - length);
}

template <class T> KFERRY_DEVICE T bfi(T field, T into, unsigned start, unsigned length) {
  start &= 255;
  if (start >= 8 * sizeof(T)) return into;
  const T place = low_bits<T>(length & 255) << start;
  return (into & ~place) | (field << start & place);
}

KFERRY_DEVICE unsigned prmt(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (int at = 0; at < 4; at++, selector >>= 4) {
    const unsigned byte = (selector & 4 ? high : low) >> 8 * (selector & 3) & 255;
    result |= (selector & 8 ? (byte >> 7) * 255 : byte) << 8 * at;
  }
  return result;
}

KFERRY_DEVICE unsigned lop3(unsigned a, unsigned b, unsigned c, unsigned table) {
  unsigned result = 0;
  for (int row = 0; row < 8; row++)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

// Flushes a subnormal number to a zero of its sign.
KFERRY_DEVICE float ftz(float a) { return __builtin_fabsf(a) < __FLT_MIN__ ? __builtin_copysignf(0.0f, a) : a; }
KFERRY_DEVICE float rcp(float a) { return 1.0f / a; }
KFERRY_DEVICE float div(float a, float b) { return a * ftz(1.0f / b); }

}  // namespace ptx
}  // namespace kferry

#undef KFERRY_DEVICE
#endif
