// Stands in for CUDA's built-ins, so that a C++ compiler can build device code. No algorithm lives here.
#pragma once
#include "context.h"

#define GPUIMG_HOST
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// A block runs wholly on one operating system thread.
#define __shared__ static thread_local

#define threadIdx (gpuimg_host::context->thread)
#define blockIdx (gpuimg_host::context->block)
#define blockDim (gpuimg_host::context->block_size)
#define gridDim (gpuimg_host::context->grid_size)
constexpr int warpSize = 32;

struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }

struct float3 {
    float x, y, z;
};
struct alignas(16) float4 {
    float x, y, z, w;
};

// ---- Floats ----

inline float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float fminf(float a, float b) { return a < b || b != b ? a : b; }
inline float fmaxf(float a, float b) { return a > b || b != b ? a : b; }
inline float __saturatef(float value) { return value > 0 ? value < 1 ? value : 1 : 0; }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }

namespace gpuimg_host {

// As the GPU's conversions, which give one NaN for all.
inline float half_to_float(unsigned short half) {
    const unsigned sign = unsigned(half & 0x8000) << 16, magnitude = half & 0x7fff;
    if (magnitude >= 0x7c00) return __uint_as_float(magnitude > 0x7c00 ? 0x7fffffff : sign | 0x7f800000);
    return __uint_as_float(sign | magnitude << 13) * 0x1p112f;
}

inline unsigned short float_to_half(float value) {
    const unsigned sign = __float_as_uint(value) >> 16 & 0x8000, magnitude = __float_as_uint(value) & 0x7fffffff;
    if (magnitude >= 0x47800000) return magnitude > 0x7f800000 ? 0x7fff : sign | 0x7c00;
    // Adding a half leaves a subnormal's rounded digits at the low end.
    if (magnitude < 0x38800000) return sign | (__float_as_uint(__uint_as_float(magnitude) + 0.5f) & 0x7ff);
    return sign | (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
}

}  // namespace gpuimg_host

// ---- Integers ----

inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }
inline unsigned max(unsigned a, unsigned b) { return a > b ? a : b; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return unsigned((gpuimg_host::Word(high) << 32 | low) >> shift % 32);
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return unsigned((gpuimg_host::Word(high) << 32 | low) << min(shift, 32u) >> 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const auto byte = [=](int i) { return unsigned((gpuimg_host::Word(high) << 32 | low) >> 8 * (selector >> 4 * i & 7)) & 0xff; };
    return byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24;
}

// Not inlined: a selection network has thousands of these, and calls compile several times faster.
#define GPUIMG_ON_HALVES(name, Half, result)                            \
    __attribute__((noinline, const)) inline unsigned name(unsigned x, unsigned y) { \
        const auto half = [](Half a, Half b) { return unsigned(result) & 0xffff; }; \
        return half(x, y) | half(x >> 16, y >> 16) << 16;                           \
    }
GPUIMG_ON_HALVES(__vminu2, unsigned short, min(a, b))
GPUIMG_ON_HALVES(__vmaxu2, unsigned short, max(a, b))
GPUIMG_ON_HALVES(__vmins2, short, min(a, b))
GPUIMG_ON_HALVES(__vmaxs2, short, max(a, b))
GPUIMG_ON_HALVES(__vadd2, unsigned short, a + b)
GPUIMG_ON_HALVES(__vsub2, unsigned short, a - b)

// ---- Atomics ----

#define GPUIMG_ATOMIC(name, builtin)                                                                    \
    inline unsigned name(unsigned* at, unsigned value) { return builtin(at, value, __ATOMIC_RELAXED); } \
    inline int name(int* at, int value) { return builtin(at, value, __ATOMIC_RELAXED); }
GPUIMG_ATOMIC(atomicAdd, __atomic_fetch_add)
GPUIMG_ATOMIC(atomicOr, __atomic_fetch_or)
GPUIMG_ATOMIC(atomicXor, __atomic_fetch_xor)

// ---- Blocks ----

inline int __syncthreads_count(int vote, unsigned line = __builtin_LINE()) {
    return gpuimg_host::context->meet_block(gpuimg_host::context, line, vote);
}
inline int __syncthreads_or(int vote, unsigned line = __builtin_LINE()) { return __syncthreads_count(vote, line) > 0; }
inline int __syncthreads_and(int vote, unsigned line = __builtin_LINE()) { return __syncthreads_count(!vote, line) == 0; }
inline void __syncthreads(unsigned line = __builtin_LINE()) { __syncthreads_count(0, line); }
inline void __trap(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
    gpuimg_host::context->fault(gpuimg_host::context, "__trap()", file, line);
}

// ---- Warps ----

namespace gpuimg_host {

enum class Shuffle { INDEX, UP, DOWN, XOR };

template <Shuffle KIND> __attribute__((noinline)) Word shuffle_word(unsigned mask, Word value, int operand, int width) {
    const Context* const mine = context;
    const int lane = mine->lane, first = lane & -width, last = first + width - 1;
    int source = first + (operand & (width - 1));
    if (KIND == Shuffle::UP) source = lane - operand < first ? lane : lane - operand;
    if (KIND == Shuffle::DOWN) source = lane + operand > last ? lane : lane + operand;
    if (KIND == Shuffle::XOR) source = (lane ^ operand) > last ? lane : lane ^ operand;
    return mine->meet_warp(mine, mask, value)->values[source];
}

template <Shuffle KIND, class T> inline T shuffle(unsigned mask, T value, int operand, int width) {
    static_assert(sizeof(T) <= sizeof(Word));
    Word word = 0;
    __builtin_memcpy(&word, &value, sizeof(T));
    word = shuffle_word<KIND>(mask, word, operand & 31, width);
    __builtin_memcpy(&value, &word, sizeof(T));
    return value;
}

}  // namespace gpuimg_host

#define GPUIMG_SHUFFLE(name, KIND)                                                            \
    template <class T> inline T name(unsigned mask, T value, int operand, int width = 32) {   \
        return gpuimg_host::shuffle<gpuimg_host::Shuffle::KIND>(mask, value, operand, width); \
    }
GPUIMG_SHUFFLE(__shfl_sync, INDEX)
GPUIMG_SHUFFLE(__shfl_up_sync, UP)
GPUIMG_SHUFFLE(__shfl_down_sync, DOWN)
GPUIMG_SHUFFLE(__shfl_xor_sync, XOR)

inline void __syncwarp(unsigned mask = ~0u) { gpuimg_host::context->meet_warp(gpuimg_host::context, mask, 0); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
    const gpuimg_host::Exchange* const met = gpuimg_host::context->meet_warp(gpuimg_host::context, mask, vote != 0);
    unsigned votes = 0;
    for (int lane = 0; lane < 32; lane++) votes |= unsigned(met->values[lane] & 1) << lane;
    return votes & mask & met->live_lanes;
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
