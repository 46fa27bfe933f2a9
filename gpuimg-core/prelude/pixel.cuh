// A pixel as point stages see it: floats in the image's own units, which hold any sample exactly.
#pragma once
#include "gpuimg/run.cuh"

namespace gpuimg {

GPUIMG_FN float half_to_float(u32 bits) {
#ifdef GPUIMG_HOST
    return gpuimg_host::half_to_float(u16(bits));
#else
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(u16(bits)));
    return value;
#endif
}

GPUIMG_FN u32 float_to_half(float value) {
#ifdef GPUIMG_HOST
    return gpuimg_host::float_to_half(value);
#else
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#endif
}

// As those two, but a NaN keeps its sign and as much of its payload as fits, so that a copy changes no bit.
GPUIMG_FN float widen_half(u32 bits) {
    const float value = half_to_float(bits);
    return value == value ? value : __uint_as_float((bits & 0x8000) << 16 | bits << 13 | 0x7f800000);
}

GPUIMG_FN u32 narrow_to_half(float value) {
    const u32 bits = __float_as_uint(value);
    return value == value ? float_to_half(value) : (bits >> 16 & 0xfc00) | (bits >> 13 & 0x3ff);
}

// Added to a small float, this rounds it to a whole number and leaves that in the low bits of the sum.
// The conversion instructions run at an eighth of the rate of an addition.
constexpr float ROUNDER = 12582912.0f;

// The whole number from 0 to `most` that is nearest `fraction` of it; 0 for NaN.
GPUIMG_FN float round_fraction(float fraction, float most) { return fmaf(__saturatef(fraction), most, ROUNDER) - ROUNDER; }
GPUIMG_FN float round_within(float value, float most) { return round_fraction(value * (1.0f / most), most); }

template <class Sample> struct Units {
    static constexpr bool IS_FLOAT = is_same<Sample, f16> || is_same<Sample, f32>;
    // The value of white, and of opaque alpha.
    static constexpr float FULL_SCALE = IS_FLOAT ? 1 : is_same<Sample, u8> ? 255 : is_same<Sample, u16> ? 65535 : 32767;

    // The nearest value that a sample can hold. Integers saturate, and take NaN as 0.
    static GPUIMG_FN float round(float value) {
        if constexpr (is_same<Sample, f32>) return value;
        else if constexpr (is_same<Sample, f16>) return half_to_float(float_to_half(value));
        else if constexpr (is_same<Sample, i16>) return value == value ? fminf(fmaxf(value, -32768.0f), 32767.0f) + ROUNDER - ROUNDER : 0;
        else return round_within(value, FULL_SCALE);
    }

    // A word whose low end is the sample that holds `value` exactly.
    static GPUIMG_FN u32 to_bits(float value) { return is_same<Sample, f16> ? narrow_to_half(value) : __float_as_uint(IS_FLOAT ? value : value + ROUNDER); }

    // to_bits(round(value)), in fewer instructions.
    static GPUIMG_FN u32 rounded_bits(float value) {
        if constexpr (is_same<Sample, u8> || is_same<Sample, u16>) return __float_as_uint(fmaf(__saturatef(value * (1.0f / FULL_SCALE)), FULL_SCALE, ROUNDER));
        else return is_same<Sample, f16> ? float_to_half(value) : to_bits(round(value));
    }

    // The value of sample `index` of a word.
    static GPUIMG_FN float from_word(u32 word, int index) {
        if constexpr (IS_FLOAT) return is_same<Sample, f32> ? __uint_as_float(word) : widen_half(u16(word >> 16 * index));
        constexpr u32 BIAS = is_same<Sample, i16> ? 0x8000 : 0;
        const u32 selector = sizeof(Sample) == 1 ? 0x7650 + index : 0x7610 + 0x22 * index;
        return __uint_as_float(__byte_perm(word ^ BIAS * 0x10001, __float_as_uint(ROUNDER), selector)) - (ROUNDER + BIAS);
    }
};

template <class Sample_, int CHANNELS_> struct Pixel {
    using Sample = Sample_;
    static constexpr int CHANNELS = CHANNELS_;
    static constexpr float FULL_SCALE = Units<Sample>::FULL_SCALE;
    template <int PIXELS> using RunOf = Run<Sample, CHANNELS, PIXELS>;

    float values[CHANNELS];

    GPUIMG_FN float& operator[](int channel) { return values[channel]; }
    GPUIMG_FN float operator[](int channel) const { return values[channel]; }
};

// The value of a run's sample, counting through its channels and then its pixels.
template <class R> GPUIMG_FN float sample_of(const R& run, int sample) {
    constexpr int PER_WORD = 4 / sizeof(typename R::Sample);
    return Units<typename R::Sample>::from_word(run.words[sample / PER_WORD], sample % PER_WORD);
}

template <class R> GPUIMG_FN Pixel<typename R::Sample, R::CHANNELS> pixel_of(const R& run, int x) {
    Pixel<typename R::Sample, R::CHANNELS> pixel;
    GPUIMG_FOR(c, R::CHANNELS) pixel[c] = sample_of(run, x * R::CHANNELS + c);
    return pixel;
}

// The run whose sample i is the low end of `bits(i)`.
template <class R, class BitsOf> GPUIMG_FN R run_of_bits(BitsOf bits) {
    constexpr int BYTES = sizeof(typename R::Sample);
    const auto byte_pair = [&](int i) { return __byte_perm(bits(2 * i), bits(2 * i + 1), 0x0040); };
    R run;
    GPUIMG_FOR(i, R::WORDS) {
        run.words[i] = BYTES == 4   ? bits(i)
                       : BYTES == 2 ? __byte_perm(bits(2 * i), bits(2 * i + 1), 0x5410)
                                    : __byte_perm(byte_pair(2 * i), byte_pair(2 * i + 1), 0x5410);
    }
    return run;
}

// The run whose sample i is `value(i)`, which it can hold exactly.
template <class R, class ValueOf> GPUIMG_FN R run_of_values(ValueOf value) {
    return run_of_bits<R>([&](int i) { return Units<typename R::Sample>::to_bits(value(i)); });
}

template <class P, int PIXELS> GPUIMG_FN auto run_of_pixels(const P (&pixels)[PIXELS]) {
    return run_of_values<typename P::template RunOf<PIXELS>>([&](int i) { return pixels[i / P::CHANNELS][i % P::CHANNELS]; });
}

}  // namespace gpuimg
