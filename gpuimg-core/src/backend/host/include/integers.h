// CUDA's integer functions and intrinsics.
#pragma once
#include "context.h"

#define GPUIMG_MIN_MAX(Result, A, B)                                                     \
    inline Result min(A a, B b) { return (Result)a < (Result)b ? (Result)a : (Result)b; } \
    inline Result max(A a, B b) { return (Result)a > (Result)b ? (Result)a : (Result)b; }
#define GPUIMG_INTEGER_OVERLOADS(Signed)                              \
    GPUIMG_MIN_MAX(Signed, Signed, Signed)                            \
    GPUIMG_MIN_MAX(unsigned Signed, unsigned Signed, unsigned Signed) \
    GPUIMG_MIN_MAX(unsigned Signed, Signed, unsigned Signed)          \
    GPUIMG_MIN_MAX(unsigned Signed, unsigned Signed, Signed)          \
    inline Signed abs(Signed a) { return a < 0 ? -a : a; }
GPUIMG_INTEGER_OVERLOADS(int)
GPUIMG_INTEGER_OVERLOADS(long)
GPUIMG_INTEGER_OVERLOADS(long long)
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long labs(long a) { return abs(a); }
inline long long llabs(long long a) { return abs(a); }

inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return gpuimg_host::Word(a) * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return __int128(a) * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __hadd(int a, int b) { return (long long)a + b >> 1; }
inline int __rhadd(int a, int b) { return (long long)a + b + 1 >> 1; }
inline unsigned __uhadd(unsigned a, unsigned b) { return gpuimg_host::Word(a) + b >> 1; }
inline unsigned __urhadd(unsigned a, unsigned b) { return gpuimg_host::Word(a) + b + 1 >> 1; }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }

inline unsigned __brev(unsigned bits) {
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return __builtin_bswap32((bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f));
}
inline unsigned long long __brevll(unsigned long long bits) { return gpuimg_host::Word(__brev(bits)) << 32 | __brev(bits >> 32); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return unsigned((gpuimg_host::Word(high) << 32 | low) >> shift % 32);
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return unsigned((gpuimg_host::Word(high) << 32 | low) >> min(shift, 32u));
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return unsigned((gpuimg_host::Word(high) << 32 | low) << shift % 32 >> 32);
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

#define GPUIMG_ON_BYTES(name, result)                                                             \
    inline unsigned name(unsigned x, unsigned y) {                                                \
        const auto byte = [](unsigned char a, unsigned char b) { return unsigned(result) & 0xff; }; \
        unsigned bytes = 0;                                                                       \
        for (int shift = 0; shift < 32; shift += 8) bytes |= byte(x >> shift, y >> shift) << shift; \
        return bytes;                                                                             \
    }
GPUIMG_ON_BYTES(__vminu4, min(a, b))
GPUIMG_ON_BYTES(__vmaxu4, max(a, b))
GPUIMG_ON_BYTES(__vadd4, a + b)
GPUIMG_ON_BYTES(__vsub4, a - b)
GPUIMG_ON_BYTES(__vaddus4, min(a + b, 255))
GPUIMG_ON_BYTES(__vsubus4, max(a - b, 0))
GPUIMG_ON_BYTES(__vavgu4, a + b + 1 >> 1)
GPUIMG_ON_BYTES(__vabsdiffu4, abs(a - b))

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xff) * (b >> shift & 0xff);
    return sum;
}
inline int __dp4a(int a, int b, int sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (signed char)(a >> shift) * (signed char)(b >> shift);
    return sum;
}
inline unsigned __dp2a_lo(unsigned a, unsigned b, unsigned sum) { return sum + (a & 0xffff) * (b & 0xff) + (a >> 16) * (b >> 8 & 0xff); }
inline unsigned __dp2a_hi(unsigned a, unsigned b, unsigned sum) { return __dp2a_lo(a, b >> 16, sum); }
