// `reduce` and its operators, as the CUDA C++ Programming Guide describes them.
#pragma once
#include "../../groups.h"

namespace cooperative_groups {

template <class T> struct plus { T operator()(T a, T b) { return a + b; } };
template <class T> struct less { T operator()(T a, T b) { return std::min(a, b); } };
template <class T> struct greater { T operator()(T a, T b) { return std::max(a, b); } };
template <class T> struct bit_and { T operator()(T a, T b) { return a & b; } };
template <class T> struct bit_or { T operator()(T a, T b) { return a | b; } };
template <class T> struct bit_xor { T operator()(T a, T b) { return a ^ b; } };

template <class T, class Op> T reduce(group lanes, T value, Op op) {
  const simulation::Meeting meeting = simulation::meet(uint64_t(&value));
  T result = *(T*)meeting.values[__builtin_ctzll(lanes.members)];
  for (uint64_t rest = lanes.members; rest &= rest - 1;) result = op(result, *(T*)meeting.values[__builtin_ctzll(rest)]);
  simulation::meet(0);
  return result;
}

}  // namespace cooperative_groups
