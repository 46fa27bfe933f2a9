// Fits bright, wide colours into a smaller volume without changing their hue: all three channels get the same
// gain and the same added white, so a colour only moves along its line to the white point.
#pragma once
#include "color/space/rgb.cuh"

namespace gpuimg::color {

// The fields are those of tone.rs.
struct ToneMap {
    static constexpr int TERMS = 7;
    float slope, intercept;
    float shoulder[TERMS];

    // The EETF of ITU-R BT.2390, for `light` whose PQ signal is `level`. The shoulder lies below the identity,
    // and is level before the knee and after the peak.
    GPUIMG_FN float curve(float light, float level) const {
        const float left = __saturatef(fmaf(level, slope, intercept)), cube = left * left * left;
        float sum = shoulder[0];
        GPUIMG_FOR(i, TERMS - 1) sum = fmaf(sum, cube, shoulder[i + 1]);
        return fminf(light, sum);
    }

    // `light` is in the output's primaries. `greatest` is the input's greatest channel, at least 0, and `level` its
    // PQ signal. Negative luminance gives negative light, which encodes as black.
    GPUIMG_FN Rgb operator()(Rgb light, Rgb weights, float ceiling, float greatest, float level) const {
        const float luminance = light.dot(weights), white = light.deficit();
        const Rgb lifted = each(light, [=](float l) { return l + white; });
        // The gain is the curve's, times what undoes the luminance of the added white, and at most what
        // brings a channel to the ceiling. As one fraction it costs one reciprocal.
        const float wanted = curve(greatest, level) * luminance;
        const float limit = wanted * (1 / ceiling) * lifted.greatest();
        const float gain = wanted * fast::reciprocal(fmaxf(fmaf(greatest, luminance + white, 1e-30f), limit));
        return each(lifted, [=](float l) { return l * gain; });
    }
};

}  // namespace gpuimg::color
