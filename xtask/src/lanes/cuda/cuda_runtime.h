// CUDA's warp functions, as the CUDA C++ Programming Guide and the PTX ISA manual describe them.
#pragma once
#include "../threads.h"

namespace simulation {

template <class T> uint64_t bits_of(T value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

// Only the lanes of the mask count. A program that breaks CUDA's rules would prove nothing.
template <class T> Meeting meet_in(unsigned mask, T value) {
  Meeting meeting = meet(bits_of(value));
  const unsigned existing = ~0ull >> (64 - std::min(32u, blockDim.x - (threadIdx.x & ~31u)));
  require(mask >> lane() & 1, "the mask lacks the calling lane");
  require((mask & existing & ~meeting.present) == 0, "a lane of the mask does not make the call");
  meeting.present &= mask;
  return meeting;
}

enum Mode { indexed, up, down, butterfly };

template <class T> T shuffle(Mode mode, unsigned mask, T value, int operand, int width) {
  const int self = lane(), b = operand & 31, segment = 32 - width, first = self & segment, last = first | (31 & ~segment);
  const int source = mode == up ? self - b : mode == down ? self + b : mode == butterfly ? self ^ b : first | (b & ~segment);
  const bool is_inside = mode == up ? source >= first : source <= last;
  const uint64_t bits = meet_in(mask, value).values[is_inside ? source : self];
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T, class Op> T fold(unsigned mask, T value, Op op) {
  const Meeting meeting = meet_in(mask, value);
  for (int other = 0; other < 32; other++)
    if (other != lane() && (meeting.present >> other & 1)) value = op(value, T(meeting.values[other]));
  return value;
}

}  // namespace simulation

inline unsigned __activemask() { return simulation::meet(0).present; }
inline void __syncwarp(unsigned mask = ~0u) { simulation::meet_in(mask, 0); }
inline void __nanosleep(unsigned) {}
inline void __trap() { abort(); }

#define SHUFFLE(name, mode) \
  template <class T> auto name##_sync(unsigned mask, T value, int operand, int width = 32) -> decltype(+value) { \
    return simulation::shuffle(simulation::mode, mask, +value, operand, width); \
  } \
  template <class T> T name(T value, int operand, int width = 32) { return name##_sync(__activemask(), value, operand, width); }
SHUFFLE(__shfl, indexed) SHUFFLE(__shfl_up, up) SHUFFLE(__shfl_down, down) SHUFFLE(__shfl_xor, butterfly)

inline unsigned __ballot_sync(unsigned mask, int vote) { return simulation::meet_in(mask, vote).where([](uint64_t vote) { return vote != 0; }); }
inline int __any_sync(unsigned mask, int vote) { return simulation::fold(mask, vote != 0, std::logical_or<bool>()); }
inline int __all_sync(unsigned mask, int vote) { return simulation::fold(mask, vote != 0, std::logical_and<bool>()); }
inline int __uni_sync(unsigned mask, int vote) { return __any_sync(mask, vote) == __all_sync(mask, vote); }
inline unsigned __ballot(int vote) { return __ballot_sync(__activemask(), vote); }
inline int __any(int vote) { return __any_sync(__activemask(), vote); }
inline int __all(int vote) { return __all_sync(__activemask(), vote); }

template <class T> unsigned __match_any_sync(unsigned mask, T value) {
  return simulation::meet_in(mask, value).where([=](uint64_t bits) { return bits == simulation::bits_of(value); });
}
template <class T> unsigned __match_all_sync(unsigned mask, T value, int* all_same) {
  *all_same = __all_sync(mask, __match_any_sync(mask, value) == __ballot_sync(mask, 1));
  return *all_same ? mask : 0;
}

template <class T> T __reduce_add_sync(unsigned mask, T value) { return simulation::fold(mask, value, std::plus<T>()); }
template <class T> T __reduce_min_sync(unsigned mask, T value) { return simulation::fold(mask, value, [](T a, T b) { return std::min(a, b); }); }
template <class T> T __reduce_max_sync(unsigned mask, T value) { return simulation::fold(mask, value, [](T a, T b) { return std::max(a, b); }); }
inline unsigned __reduce_and_sync(unsigned mask, unsigned value) { return simulation::fold(mask, value, std::bit_and<unsigned>()); }
inline unsigned __reduce_or_sync(unsigned mask, unsigned value) { return simulation::fold(mask, value, std::bit_or<unsigned>()); }
inline unsigned __reduce_xor_sync(unsigned mask, unsigned value) { return simulation::fold(mask, value, std::bit_xor<unsigned>()); }
