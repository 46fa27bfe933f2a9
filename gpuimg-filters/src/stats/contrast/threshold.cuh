// The stage that makes each sample full scale or zero.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

template <bool KEEPS_ALPHA> struct Threshold {
    float level;

    template <class P> GPUIMG_FN void operator()(const P& in, P& out) const {
        GPUIMG_FOR(c, P::CHANNELS) out[c] = in[c] > level ? P::FULL_SCALE : 0;
        if constexpr (KEEPS_ALPHA) out[P::CHANNELS - 1] = in[P::CHANNELS - 1];
    }
};

}  // namespace gpuimg
