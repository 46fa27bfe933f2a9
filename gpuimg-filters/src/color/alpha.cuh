// Stages between straight and premultiplied alpha, which is the last channel.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

// Multiplies the colours by `gain` and keeps alpha.
template <class P> GPUIMG_FN void scale_colors(const P& in, P& out, float gain) {
    GPUIMG_FOR(c, P::CHANNELS) out[c] = c == P::CHANNELS - 1 ? in[c] : in[c] * gain;
}

struct Premultiply {
    template <class P> GPUIMG_FN void operator()(const P& in, P& out) const {
        scale_colors(in, out, in[P::CHANNELS - 1] * (1 / P::FULL_SCALE));
    }
};

struct Unpremultiply {
    template <class P> GPUIMG_FN void operator()(const P& in, P& out) const {
        const float alpha = in[P::CHANNELS - 1];
        // A true division, so that both devices round alike. The reciprocal of a subnormal would overflow.
        scale_colors(in, out, alpha >= 0x1p-126f ? P::FULL_SCALE / alpha : 0);
    }
};

}  // namespace gpuimg
