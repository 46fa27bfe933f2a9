// From samples to the floats that taps multiply, and from sums back to samples.
//
// Both ends lean on factors that weights.rs folds into the taps. An unsigned sample is used as the subnormal float
// with the same bits, which needs no conversion. A sum for an unsigned result comes as a fraction of full
// scale, which the last multiplication clamps for nothing.
#pragma once
#include "gpuimg/fused.cuh"

namespace gpuimg {

using Input = Before::Output;
using Result = After::Input;
constexpr int CHANNELS = Input::CHANNELS;

// Adding to this changes nothing, not even a zero's sign.
constexpr float EMPTY_SUM = -0.0f;

template <int MOST> struct Taps {
    float values[MOST];
};

template <class Sample> constexpr bool IS_UNSIGNED = is_same<Sample, u8> || is_same<Sample, u16>;

// The operand for sample `index` of a word.
template <class Sample> GPUIMG_FN float operand_in(u32 word, int index) {
    if constexpr (IS_UNSIGNED<Sample>) return __uint_as_float(__byte_perm(word, 0, sizeof(Sample) == 1 ? 0x4440 + index : 0x4410 + 0x22 * index));
    else if constexpr (is_same<Sample, f16>) return half_to_float(word >> 16 * index);
    else return Units<Sample>::from_word(word, index);
}

// A word whose low end is the result's sample for `sum`.
GPUIMG_FN u32 result_bits(float sum) {
    using Sample = Result::Sample;
    if constexpr (IS_UNSIGNED<Sample>) return __float_as_uint(fmaf(__saturatef(sum), Result::FULL_SCALE, ROUNDER));
    else if constexpr (is_same<Sample, i16> && !Units<Input::Sample>::IS_FLOAT) return Units<i16>::to_bits(fminf(fmaxf(sum, -32768.0f), 32767.0f));
    else return Units<Sample>::rounded_bits(sum);
}

struct Finish {
    // What a sum across starts from.
    float delta;
    // Those of an unsharp mask, whose sums are in the image's own units.
    float amount, thresholds[4];

    // As result_bits.
    GPUIMG_FN u32 sharpened(float original, float blurred, int channel, bool is_forced = false) const {
        const float detail = original - blurred;
        return Units<Result::Sample>::rounded_bits(!is_forced && fabsf(detail) < thresholds[channel] ? original : fmaf(amount, detail, original));
    }

    // The same for a sample of a run. Premultiplied colours must change with their alpha, or their ratio would.
    template <class R, class Blurred> GPUIMG_FN u32 sharpened_in(const R& originals, Blurred blurred, int sample) const {
        const int channel = sample % CHANNELS, alpha = sample - channel + CHANNELS - 1;
        const bool follows_alpha = ALPHA_LEADS && fabsf(sample_of(originals, alpha) - blurred(alpha)) >= thresholds[CHANNELS - 1];
        return sharpened(sample_of(originals, sample), blurred(sample), channel, follows_alpha);
    }
};

}  // namespace gpuimg
