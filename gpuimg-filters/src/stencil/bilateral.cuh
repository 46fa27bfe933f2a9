// The rule of the bilateral filter. A pixel's weight is 2 to the power of its tap, less the square of its
// distance in colour from the centre. The first setting scales that distance, and the second the last channel's
// part in it. The rule averages differences from the centre, so a flat area comes back exactly.
#pragma once
#include "color/fast_math.cuh"

namespace gpuimg {

template <class Sample, int CHANNELS_, bool COMPENSATED> struct Bilateral {
    using Word = float;
    static constexpr int CHANNELS = CHANNELS_;
    static constexpr bool NEEDS_CENTRE = true, MERGES_TAPS = false;

    float centre[CHANNELS];
    Sum<COMPENSATED> weights, differences[CHANNELS];

    template <class R> static GPUIMG_FN float word(const R& run, int sample) { return sample_of(run, sample); }

    // The centre has no tap: its weight is 1.
    GPUIMG_FN void start(const float (&pixel)[CHANNELS], const Settings&) {
        weights = {1, 0};
        GPUIMG_FOR(c, CHANNELS) centre[c] = pixel[c], differences[c] = {0, 0};
    }

    GPUIMG_FN void add(const float (&pixel)[CHANNELS], float tap, const Settings& settings) {
        float difference[CHANNELS], distance;
        GPUIMG_FOR(c, CHANNELS) {
            difference[c] = pixel[c] - centre[c];
            const float size = fabsf(difference[c]);
            distance = c == 0 ? size : c < CHANNELS - 1 ? distance + size : fmaf(size, settings[1], distance);
        }
        distance *= settings[0];
        const float weight = fast::exp2(fmaf(-distance, distance, tap));
        weights.recent += weight;
        GPUIMG_FOR(c, CHANNELS) differences[c].recent = fmaf(weight, difference[c], differences[c].recent);
    }

    GPUIMG_FN void settle() {
        weights.settle();
        GPUIMG_FOR(c, CHANNELS) differences[c].settle();
    }

    GPUIMG_FN u32 bits(int channel) const {
        const float mean = fmaf(differences[channel].total(), fast::reciprocal(weights.total()), centre[channel]);
        return Units<Sample>::rounded_bits(mean);
    }
};

}  // namespace gpuimg
