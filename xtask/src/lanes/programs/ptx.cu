// Each rewritten PTX instruction. The CUDA build, which cannot assemble them here, follows the manual's definitions.
#include <cuda_runtime.h>

#include "mix.cuh"

#if defined(LANES) && !defined(PORTED)
#define asm(...)
#define MEANS(...) __VA_ARGS__

template <class T> T field_of(T a, unsigned start, unsigned length) {
  const unsigned top = 8 * sizeof(T) - 1, from = start & 255, count = length & 255;
  const bool sign = T(-1) < 0 && count > 0 && (a >> std::min(from + count - 1, top) & 1);
  unsigned long long d = 0;
  for (unsigned i = 0; i <= top; i++) d |= uint64_t(i < count && from + i <= top ? a >> (from + i) & 1 : sign) << i;
  return d;
}

template <class T> T with_field(T a, T f, unsigned start, unsigned length) {
  for (unsigned i = 0, at = start & 255; i < (length & 255) && at < 8 * sizeof(T); i++, at++) f = (f & ~(T(1) << at)) | (a >> i & 1) << at;
  return f;
}

unsigned permuted(unsigned a, unsigned b, unsigned c) {
  const unsigned source[2] = {a, b};
  unsigned d;
  for (int i = 0; i < 4; i++) {
    const signed char byte = ((const signed char*)source)[c >> 4 * i & 7];
    ((signed char*)&d)[i] = c >> 4 * i & 8 ? -(byte < 0) : byte;
  }
  return d;
}

float flushed(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? x * 0 : x; }
#else
#define MEANS(...)
#endif

__global__ void lanes(const int*, long long* out) {
  unsigned d;
  asm("mov.u32 %0, %%laneid;" : "=r"(d)); MEANS(d = threadIdx.x % 32); mix(out, d);
  asm("mov.u32 %0, %%lanemask_eq;" : "=r"(d)); MEANS(d = 1u << threadIdx.x % 32); mix(out, d);
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(d)); MEANS(d = (1ull << threadIdx.x % 32) - 1); mix(out, d);
  asm("mov.u32 %0, %%lanemask_le;" : "=r"(d)); MEANS(d = (2ull << threadIdx.x % 32) - 1); mix(out, d);
  asm("mov.u32 %0, %%lanemask_gt;" : "=r"(d)); MEANS(d = ~1u << threadIdx.x % 32); mix(out, d);
  asm("mov.u32 %0, %%lanemask_ge;" : "=r"(d)); MEANS(d = ~0u << threadIdx.x % 32); mix(out, d);
  asm("mov.u32 %0, %%warpid;" : "=r"(d)); MEANS(d = threadIdx.x / 32); mix(out, d);
  asm("mov.u32 %0, %tid.x;" : "=r"(d)); MEANS(d = threadIdx.x); mix(out, d);
  if (threadIdx.x % 3) { asm("activemask.b32 %0;" : "=r"(d)); MEANS(d = __activemask()); mix(out, d); }
}

__global__ void bits(const int* in, long long* out) {
  const unsigned a = in[threadIdx.x] * 2654435761u, b = ~a * 40503u, start = threadIdx.x % 70 + threadIdx.x / 128 * 256;
  const unsigned long long wide = (unsigned long long)b << 32 | a;
  unsigned d;
  unsigned long long q;
  for (unsigned length : {0, 1, 7, 31, 32, 33, 64, 255, 260}) {
    asm("bfe.u32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(start), "r"(length)); MEANS(d = field_of(a, start, length)); mix(out, d);
    asm("bfe.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(start), "r"(length)); MEANS(d = field_of<int>(a, start, length)); mix(out, d);
    asm("bfe.u64 %0, %1, %2, %3;" : "=l"(q) : "l"(wide), "r"(start), "r"(length)); MEANS(q = field_of(wide, start, length)); mix(out, q);
    asm("bfe.s64 %0, %1, %2, %3;" : "=l"(q) : "l"(wide), "r"(start), "r"(length)); MEANS(q = field_of<long long>(wide, start, length)); mix(out, q);
    asm("bfi.b32 %0, %2, %1, %3, %4;" : "=r"(d) : "r"(b), "r"(a), "r"(start), "r"(length)); MEANS(d = with_field(a, b, start, length)); mix(out, d);
    asm("bfi.b64 %0, %1, %0, %2, %3;" : "+l"(q) : "l"(~wide), "r"(start), "r"(length)); MEANS(q = with_field(~wide, q, start, length)); mix(out, q);
  }
  asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(start)); MEANS(d = wide << start % 32 >> 32); mix(out, d);
  asm("shf.l.clamp.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(start)); MEANS(d = start > 32 ? a : wide << start >> 32); mix(out, d);
  asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(start)); MEANS(d = wide >> start % 32); mix(out, d);
  asm("shf.r.clamp.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(start)); MEANS(d = start > 32 ? b : wide >> start); mix(out, d);
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(b >> 7)); MEANS(d = permuted(a, b, b >> 7)); mix(out, d);
  asm("lop3.b32 %0, %1, %2, %3, 0xea;" : "=r"(d) : "r"(a), "r"(b), "r"(start)); MEANS(d = (a & b) | start); mix(out, d);
  asm("bfind.u32 %0, %1;" : "=r"(d) : "r"(start)); MEANS(d = start ? ilogb(start) : -1); mix(out, d);
  asm("popc.b32 %0, %1;" : "=r"(d) : "r"(a)); MEANS(d = __builtin_popcount(a)); mix(out, d);
  asm("clz.b32 %0, %1;" : "=r"(d) : "r"(start)); MEANS(d = start ? 31 - ilogb(start) : 32); mix(out, d);
  asm("brev.b32 %0, %1;" : "=r"(d) : "r"(a)); MEANS(d = __builtin_bitreverse32(a)); mix(out, d);
}

__device__ void mix_float(long long* out, float value) {
  unsigned bits;
  __builtin_memcpy(&bits, &value, 4);
  mix(out, value == value ? bits : 1);
}

__global__ void approximations(const int* in, long long* out) {
  const float x = threadIdx.x % 8 == 0 ? in[threadIdx.x] * 1e-41f : threadIdx.x % 8 == 1 ? 0x1p127f : in[threadIdx.x] / 7.0f;
  float d;
  asm("rcp.approx.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = 1 / x); mix_float(out, d);
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = flushed(1 / flushed(x))); mix_float(out, d);
  asm("div.approx.f32 %0, %1, %2;" : "=f"(d) : "f"(3.0f), "f"(x)); MEANS(d = x > 0x1p126f ? 0 : 3 * (1 / x)); mix_float(out, d);
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = sqrtf(flushed(x))); mix_float(out, d);
  asm("rsqrt.approx.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = 1 / sqrtf(x)); mix_float(out, d);
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = flushed(exp2f(x))); mix_float(out, d);
  asm("lg2.approx.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = log2f(x)); mix_float(out, d);
  asm("sin.approx.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = sinf(x)); mix_float(out, d);
  asm("cos.approx.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = cosf(x)); mix_float(out, d);
  asm("tanh.approx.f32 %0, %1;" : "=f"(d) : "f"(x)); MEANS(d = tanhf(x)); mix_float(out, d);
}

#ifdef LANES
int main() { SHOW(lanes, 128), SHOW(bits, 256), SHOW(approximations, 128); }
#else
// These have no result to compare, and are only compiled.
__global__ void others(unsigned long long* wide, unsigned* narrow) {
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(wide[0]));
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(wide[1]) :: "memory");
  asm volatile("mov.u32 %0, %%clock;" : "=r"(narrow[0]));
  asm volatile("mov.u32 %0, %%smid;" : "=r"(narrow[1]));
  asm volatile("membar.cta;" ::: "memory");
  asm volatile("membar.gl;" ::: "memory");
  asm volatile("membar.sys;" ::: "memory");
  asm volatile("bar.sync 0;");
  asm volatile("nanosleep.u32 200;");
  if (narrow[2]) asm volatile("trap;");
}
#endif
