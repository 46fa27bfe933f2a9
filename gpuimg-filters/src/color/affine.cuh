// A stage that gives each channel a weighted sum of channels and a constant.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

// The masks say which terms exist: bit 4 * output + input for the weights, and a bit a channel for the rest.
// A missing term costs nothing, and cannot carry a NaN from one channel to another.
// IN_FRACTIONS, the sums are fractions of an unsigned type's full scale, and the stage rounds them itself.
template <u32 WEIGHTS, u32 ORIGINS, u32 OFFSETS, bool IN_FRACTIONS> struct Affine {
    float weights[4][4];
    float origins[4];  // subtracted from the input first, so that it cancels exactly
    float offsets[4];

    template <class In, class Out> GPUIMG_FN void operator()(const In& in, Out& out) const {
        GPUIMG_FOR(o, Out::CHANNELS) {
            bool has_sum = OFFSETS >> o & 1;
            out[o] = has_sum ? offsets[o] : 0;
            // From the last, so that pixels with the same chroma share the start of their sums.
            GPUIMG_FOR(step, In::CHANNELS) {
                const int i = In::CHANNELS - 1 - step;
                if (!(WEIGHTS >> (4 * o + i) & 1)) continue;
                const float value = ORIGINS >> i & 1 ? in[i] - origins[i] : in[i];
                out[o] = has_sum ? fmaf(weights[o][i], value, out[o]) : weights[o][i] * value;
                has_sum = true;
            }
            if (IN_FRACTIONS) out[o] = round_fraction(out[o], Out::FULL_SCALE);
        }
    }
};

}  // namespace gpuimg
