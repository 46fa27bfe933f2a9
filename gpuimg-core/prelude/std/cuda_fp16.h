// Stands in for <cuda_fp16.h> in a user's code: storage and conversions. Arithmetic goes through float.
#pragma once
#include "gpuimg/pixel.cuh"
#include "gpuimg/signature.cuh"

struct __half {
    unsigned short bits;

    __half() = default;
    GPUIMG_FN __half(float value) : bits(gpuimg::float_to_half(value)) {}
    GPUIMG_FN operator float() const { return gpuimg::half_to_float(bits); }
};
struct alignas(4) __half2 {
    __half x, y;
};
typedef __half half;
typedef __half2 half2;

#define GPUIMG_HALF_OPERATOR(op)                                                       \
    GPUIMG_FN __half& operator op##=(__half& a, float b) { return a = float(a) op b; } \
    GPUIMG_FN __half operator op(__half a, __half b) { return a op##= b; }
GPUIMG_HALF_OPERATOR(+)
GPUIMG_HALF_OPERATOR(-)
GPUIMG_HALF_OPERATOR(*)
GPUIMG_HALF_OPERATOR(/)

GPUIMG_FN float __half2float(__half value) { return value; }
GPUIMG_FN __half __float2half(float value) { return value; }
GPUIMG_FN __half __float2half_rn(float value) { return value; }
GPUIMG_FN float2 __half22float2(__half2 pair) { return make_float2(pair.x, pair.y); }
GPUIMG_FN __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
GPUIMG_FN __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
GPUIMG_FN unsigned short __half_as_ushort(__half value) { return value.bits; }

namespace gpuimg::signature {
template <> struct LanesOf<__half> : Lanes<FLOAT, 1> {};
template <> struct LanesOf<__half2> : Lanes<FLOAT, 2> {};
}  // namespace gpuimg::signature
