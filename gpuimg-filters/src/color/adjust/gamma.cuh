// The stage that raises each colour, as a fraction of white, to a power.
#pragma once
#include "color/fast_math.cuh"
#include "gpuimg/pixel.cuh"

namespace gpuimg {

template <bool HAS_ALPHA, bool IS_PREMULTIPLIED> struct Gamma {
    float exponent;

    template <class P> GPUIMG_FN void operator()(const P& in, P& out) const {
        const float white = IS_PREMULTIPLIED ? in[P::CHANNELS - 1] : P::FULL_SCALE;
        out = in;
        // The reciprocal of a subnormal would overflow.
        if (white < 0x1p-126f) return;
        GPUIMG_FOR(c, P::CHANNELS - HAS_ALPHA) out[c] = copysignf(white * fast::pow(fabsf(in[c]) * (1 / white), exponent), in[c]);
    }
};

}  // namespace gpuimg
