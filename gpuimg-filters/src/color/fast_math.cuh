// The special-function unit's approximations: one instruction each, good to about 22 bits, with subnormal
// numbers taken as zero. The unit has an eighth of the rate of a multiplication, so callers count these.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg::fast {

#ifdef GPUIMG_HOST
GPUIMG_FN float log2(float x) { return __builtin_log2f(x); }
GPUIMG_FN float exp2(float x) { return __builtin_exp2f(x); }
GPUIMG_FN float reciprocal(float x) { return 1 / x; }
#else
#define GPUIMG_APPROXIMATION(name, instruction)                           \
    GPUIMG_FN float name(float x) {                                       \
        float y;                                                          \
        asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));    \
        return y;                                                         \
    }
GPUIMG_APPROXIMATION(log2, "lg2")
GPUIMG_APPROXIMATION(exp2, "ex2")
GPUIMG_APPROXIMATION(reciprocal, "rcp")
#undef GPUIMG_APPROXIMATION
#endif

// For a base of 0 or more.
GPUIMG_FN float pow(float base, float exponent) { return exp2(log2(base) * exponent); }

}  // namespace gpuimg::fast
