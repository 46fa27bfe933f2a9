// Fits bright, wide colours into a smaller volume without changing their hue: all three channels get the same
// gain and the same added white, so a colour only moves along its line to the white point.
#pragma once
#include "color/space/transfer.cuh"

namespace gpuimg::color {

// The fields are those of tone.rs.
struct ToneMap {
    float peak, inverse_span, drop, top, inverse_ceiling;

    // The EETF of ITU-R BT.2390, on PQ signals. Its Hermite spline, from the knee to the peak, reduces to one
    // cube. That lies below the identity, and is level before the knee.
    GPUIMG_FN float curve(float level) const {
        const float left = __saturatef((peak - level) * inverse_span);
        return fminf(level, fmaf(left * left, left * -drop, top));
    }

    // `light` is in the output's primaries. `greatest` is the input's greatest channel, and `level` its PQ signal.
    GPUIMG_FN Rgb operator()(Rgb light, Rgb weights, float greatest, float level) const {
        const float luminance = fmaxf(light.dot(weights), 0), white = fmaxf(-light.least(), 0);
        // The gain is the curve's, times what undoes the luminance of the added white, and at most what
        // brings a channel to the ceiling. As one fraction it costs one reciprocal.
        const float wanted = Pq::to_light(curve(level)) * luminance;
        const float limit = wanted * inverse_ceiling * (light.greatest() + white);
        const float gain = divide(wanted, fmaxf(fmaf(greatest, luminance + white, 1e-30f), limit));
        return each(light, [=](float l) { return (l + white) * gain; });
    }
};

}  // namespace gpuimg::color
