// A stage that converts between colour spaces: to displayed light, to other primaries, through the tone map if
// there is one, and to a signal again. Primaries and channel order are only parameters.
#pragma once
#include "color/space/tone.cuh"
#include "color/space/transfer.cuh"
#include "gpuimg/pixel.cuh"

namespace gpuimg::color {

template <class From, class To, bool MAPS_TONES> struct ConvertColor {
    Rgb matrix[3];
    Rgb from_weights, to_weights;
    ToneMap tone_map;

    template <class In, class Out> GPUIMG_FN void operator()(const In& in, Out& out) const {
        constexpr int COLORS = In::CHANNELS < 3 ? 1 : 3;
        const Rgb samples = {in[0], in[1 % COLORS], in[2 % COLORS]};
        const Rgb signal = each(samples, [](float sample) { return From::clean(sample * (1 / In::FULL_SCALE)); });
        const Rgb source = From::to_light(signal, from_weights);
        Rgb light = COLORS == 1 ? source : change_primaries(source);
        if constexpr (MAPS_TONES) {
            const float greatest = is_same<From, Linear> ? fmaxf(source.greatest(), 0) : source.greatest();
            const float level = is_same<From, Pq> ? signal.greatest() : Pq::to_signal({greatest, greatest, greatest}, {})[0];
            light = tone_map(light, to_weights, To::PEAK, greatest, level);
        }
        const Rgb result = To::to_signal(light, to_weights);
        GPUIMG_FOR(c, COLORS) out[c] = to_sample<typename Out::Sample>(result[c]);
        if constexpr (In::CHANNELS > COLORS) out[COLORS] = Units<typename Out::Sample>::round(in[COLORS] * (Out::FULL_SCALE / In::FULL_SCALE));
    }

    // Rounds here and not in the chain, since a bounded signal needs no saturating.
    template <class Sample> static GPUIMG_FN float to_sample(float signal) {
        using U = Units<Sample>;
        return U::IS_FLOAT || is_same<To, Linear> ? U::round(signal * U::FULL_SCALE) : fmaf(signal, U::FULL_SCALE, ROUNDER) - ROUNDER;
    }

    // Each row sums to 1, so it can weigh differences in place of channels, which keeps grays exact.
    GPUIMG_FN Rgb change_primaries(Rgb light) const {
        const Rgb steps = {light[1] - light[0], light[2] - light[1], light[0] - light[2]};
        const auto row = [&](int c) {
            const int next = (c + 1) % 3, last = (c + 2) % 3;
            return fmaf(matrix[c][next], steps[c], fmaf(matrix[c][last], -steps[last], light[c]));
        };
        return {row(0), row(1), row(2)};
    }
};

}  // namespace gpuimg::color
