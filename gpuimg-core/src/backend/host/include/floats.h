// CUDA's floating-point intrinsics. The fast, approximate ones are exact here.
#pragma once
#include "maths.h"

inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
inline float __fdividef(float x, float y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
inline float __expf(float x) { return expf(x); }
inline float __exp10f(float x) { return exp10f(x); }
inline float __logf(float x) { return logf(x); }
inline float __log2f(float x) { return log2f(x); }
inline float __log10f(float x) { return log10f(x); }
// As on a GPU, a negative base gives NaN.
inline float __powf(float x, float y) { return exp2(y * log2(double(x))); }
inline float __sinf(float x) { return sinf(x); }
inline float __cosf(float x) { return cosf(x); }
inline float __tanf(float x) { return tanf(x); }
inline void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

#define GPUIMG_ROUNDED_TO_NEAREST(T, prefix)              \
    inline T prefix##add_rn(T x, T y) { return x + y; }   \
    inline T prefix##sub_rn(T x, T y) { return x - y; }   \
    inline T prefix##mul_rn(T x, T y) { return x * y; }   \
    inline T prefix##div_rn(T x, T y) { return x / y; }   \
    inline T prefix##rcp_rn(T x) { return 1 / x; }        \
    inline T prefix##sqrt_rn(T x) { return sqrt(x); }
GPUIMG_ROUNDED_TO_NEAREST(float, __f)
GPUIMG_ROUNDED_TO_NEAREST(double, __d)
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

// ---- Conversions ----

#define GPUIMG_REINTERPRET(name, From, To) \
    inline To name(From value) { return __builtin_bit_cast(To, value); }
GPUIMG_REINTERPRET(__float_as_int, float, int)
GPUIMG_REINTERPRET(__float_as_uint, float, unsigned)
GPUIMG_REINTERPRET(__int_as_float, int, float)
GPUIMG_REINTERPRET(__uint_as_float, unsigned, float)
GPUIMG_REINTERPRET(__double_as_longlong, double, long long)
GPUIMG_REINTERPRET(__longlong_as_double, long long, double)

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

// A whole number held within the range of Integer. NaN gives 0.
template <class Integer> inline Integer saturate(double whole) {
    constexpr Integer LEAST = Integer(-1) < 0 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0, MOST = ~LEAST;
    return whole != whole ? 0 : whole <= double(LEAST) ? LEAST : whole >= double(MOST) ? MOST : Integer(whole);
}

}  // namespace gpuimg_host

#define GPUIMG_CONVERSIONS(Real, name, Integer)                                                       \
    inline Integer __##Real##2##name##_rn(Real x) { return gpuimg_host::saturate<Integer>(rint(x)); }  \
    inline Integer __##Real##2##name##_rz(Real x) { return gpuimg_host::saturate<Integer>(trunc(x)); } \
    inline Integer __##Real##2##name##_rd(Real x) { return gpuimg_host::saturate<Integer>(floor(x)); } \
    inline Integer __##Real##2##name##_ru(Real x) { return gpuimg_host::saturate<Integer>(ceil(x)); }  \
    inline Real __##name##2##Real##_rn(Integer x) { return x; }
#define GPUIMG_CONVERSIONS_OF(Real)           \
    GPUIMG_CONVERSIONS(Real, int, int)        \
    GPUIMG_CONVERSIONS(Real, uint, unsigned)  \
    GPUIMG_CONVERSIONS(Real, ll, long long)   \
    GPUIMG_CONVERSIONS(Real, ull, unsigned long long)
GPUIMG_CONVERSIONS_OF(float)
GPUIMG_CONVERSIONS_OF(double)
inline float __double2float_rn(double x) { return x; }
