// A stage that saturates every channel at one value.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

struct AtMost {
    float most;

    template <class P> GPUIMG_FN void operator()(const P& in, P& out) const {
        GPUIMG_FOR(c, P::CHANNELS) out[c] = fminf(in[c], most);
    }
};

}  // namespace gpuimg
