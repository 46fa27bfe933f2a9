// CUDA's maths library, on the C library's. As on a GPU, results may differ in the last bits.
#pragma once

// The C library's double and float functions, and C++'s overload for float.
#define GPUIMG_MATHS(name, Double, Float, doubles, floats, arguments) \
    extern "C" Double name doubles noexcept;                          \
    extern "C" Float name##f floats noexcept;                         \
    inline Float name floats { return name##f arguments; }
// Arguments of other types, or of two types, count as doubles.
#define GPUIMG_UNARY(name)                                       \
    GPUIMG_MATHS(name, double, float, (double x), (float x), (x)) \
    template <class X, class = decltype(double(X() % 1))> inline double name(X x) { return name(double(x)); }
#define GPUIMG_BINARY(name)                                                            \
    GPUIMG_MATHS(name, double, float, (double x, double y), (float x, float y), (x, y)) \
    template <class X, class Y, class = decltype(double(X()) + double(Y()))> inline double name(X x, Y y) { return name(double(x), double(y)); }
#define GPUIMG_TO_INTEGER(name, Integer) GPUIMG_MATHS(name, Integer, Integer, (double x), (float x), (x))

GPUIMG_UNARY(acos) GPUIMG_UNARY(acosh) GPUIMG_UNARY(asin) GPUIMG_UNARY(asinh) GPUIMG_UNARY(atan)
GPUIMG_UNARY(atanh) GPUIMG_UNARY(cbrt) GPUIMG_UNARY(ceil) GPUIMG_UNARY(cos) GPUIMG_UNARY(cosh)
GPUIMG_UNARY(erf) GPUIMG_UNARY(erfc) GPUIMG_UNARY(exp) GPUIMG_UNARY(exp2) GPUIMG_UNARY(expm1)
GPUIMG_UNARY(fabs) GPUIMG_UNARY(floor) GPUIMG_UNARY(lgamma) GPUIMG_UNARY(log) GPUIMG_UNARY(log10)
GPUIMG_UNARY(log1p) GPUIMG_UNARY(log2) GPUIMG_UNARY(logb) GPUIMG_UNARY(nearbyint) GPUIMG_UNARY(rint)
GPUIMG_UNARY(round) GPUIMG_UNARY(sin) GPUIMG_UNARY(sinh) GPUIMG_UNARY(sqrt) GPUIMG_UNARY(tan)
GPUIMG_UNARY(tanh) GPUIMG_UNARY(tgamma) GPUIMG_UNARY(trunc)
GPUIMG_BINARY(atan2) GPUIMG_BINARY(copysign) GPUIMG_BINARY(fdim) GPUIMG_BINARY(fmax) GPUIMG_BINARY(fmin)
GPUIMG_BINARY(fmod) GPUIMG_BINARY(hypot) GPUIMG_BINARY(nextafter) GPUIMG_BINARY(pow) GPUIMG_BINARY(remainder)
GPUIMG_TO_INTEGER(ilogb, int)
GPUIMG_TO_INTEGER(lrint, long)
GPUIMG_TO_INTEGER(lround, long)
GPUIMG_TO_INTEGER(llrint, long long)
GPUIMG_TO_INTEGER(llround, long long)
GPUIMG_MATHS(fma, double, float, (double x, double y, double z), (float x, float y, float z), (x, y, z))
GPUIMG_MATHS(ldexp, double, float, (double x, int n), (float x, int n), (x, n))
GPUIMG_MATHS(scalbn, double, float, (double x, int n), (float x, int n), (x, n))
GPUIMG_MATHS(frexp, double, float, (double x, int* n), (float x, int* n), (x, n))
GPUIMG_MATHS(modf, double, float, (double x, double* whole), (float x, float* whole), (x, whole))
inline float pow(float x, int n) { return powf(x, n); }

// What CUDA adds to C's library, under a name with `suffix`.
#define GPUIMG_CUDA_MATHS(T, suffix)                                                                       \
    inline T rsqrt##suffix(T x) { return 1 / sqrt(double(x)); }                                            \
    inline T rcbrt##suffix(T x) { return 1 / cbrt(double(x)); }                                            \
    inline T exp10##suffix(T x) { return pow(10.0, double(x)); }                                           \
    inline T rhypot##suffix(T x, T y) { return 1 / hypot(double(x), double(y)); }                          \
    inline T norm3d##suffix(T x, T y, T z) { return hypot(hypot(double(x), double(y)), double(z)); }       \
    inline T rnorm3d##suffix(T x, T y, T z) { return 1 / hypot(hypot(double(x), double(y)), double(z)); }  \
    inline T normcdf##suffix(T x) { return erfc(-x * 0.70710678118654752) / 2; }                           \
    inline T sinpi##suffix(T x) { return x == rint(x) ? 0 * x : sin(remainder(double(x), 2.0) * 3.14159265358979324); } \
    inline T cospi##suffix(T x) { return sinpi(0.5 - fabs(remainder(double(x), 2.0))); }                   \
    inline void sincos##suffix(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); }              \
    inline void sincospi##suffix(T x, T* sine, T* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
#define GPUIMG_FLOAT_OVERLOADS(T)                                 \
    inline T min(T a, T b) { return fmin(a, b); }                 \
    inline T max(T a, T b) { return fmax(a, b); }                 \
    inline T abs(T x) { return fabs(x); }                         \
    inline bool isnan(T x) { return __builtin_isnan(x); }         \
    inline bool isinf(T x) { return __builtin_isinf(x); }         \
    inline bool isfinite(T x) { return __builtin_isfinite(x); }   \
    inline bool signbit(T x) { return __builtin_signbit(x); }

// The compiler turns a sine and a cosine into a call to the C library's `sincos`, which must not find ours.
inline namespace gpuimg_host_maths {
GPUIMG_CUDA_MATHS(double, )
GPUIMG_CUDA_MATHS(float, )
GPUIMG_CUDA_MATHS(float, f)
}
GPUIMG_FLOAT_OVERLOADS(double)
GPUIMG_FLOAT_OVERLOADS(float)
inline double min(float a, double b) { return fmin(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double max(double a, float b) { return fmax(a, b); }
inline float nanf(const char*) { return __builtin_nanf(""); }
inline double nan(const char*) { return __builtin_nan(""); }
