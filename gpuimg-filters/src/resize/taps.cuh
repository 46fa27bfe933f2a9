// What the kernels that resize share.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

template <class Sample> constexpr bool IS_UNSIGNED = is_same<Sample, u8> || is_same<Sample, u16>;

// A float may be infinite, which a weight of zero must not turn into a NaN.
template <class Sample> GPUIMG_FN float add_tap(float sum, float weight, float value) {
    return Units<Sample>::IS_FLOAT && weight == 0 ? sum : fmaf(weight, value, sum);
}

// Between u8 images, weights across are whole multiples of one over this, so that they fit 16 bits.
constexpr int WHOLE = 1 << 14;

// `sum`, plus the two signed halves of `weights` times the low or the high two of `bytes`.
GPUIMG_FN u32 add_byte_pair(u32 sum, u32 weights, u32 bytes, bool is_high) {
#ifdef GPUIMG_HOST
    return sum + i16(weights) * u8(bytes >> 16 * is_high) + i16(weights >> 16) * u8(bytes >> (16 * is_high + 8));
#else
    if (is_high) asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
    else asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
    return sum;
#endif
}

// Up to four bytes of `word(i)`, which lie within two neighbouring words, the first lowest.
template <class WordOf, class PlaceOf> GPUIMG_FN u32 gather_bytes(WordOf word, PlaceOf place) {
    const int low = place(0) / 4;
    u32 selector = 0;
    GPUIMG_FOR(byte, 4) selector |= (place(byte) - 4 * low) << 4 * byte;
    return __byte_perm(word(low), word(low + 1), selector);
}

// How the source's pixels are read for sums of values that a Sample can hold. IS_RAW, those are its own samples.
//
// The bits of an unsigned sample, as a float, are its value times 2^-149. So it needs no conversion, if the two
// sums that follow make up for that. Powers of two change no rounding.
template <class Sample, bool IS_RAW> struct Taps {
    static constexpr bool IS_TINY = IS_RAW && IS_UNSIGNED<Sample>;
    static constexpr float FIRST_GAIN = IS_TINY ? 0x1p126f : 1, SECOND_GAIN = IS_TINY ? 0x1p23f : 1;

    template <class R> static GPUIMG_FN auto pixel(const R& run, int x) {
        auto pixel = pixel_of(run, x);
        if constexpr (IS_TINY) GPUIMG_FOR(c, R::CHANNELS) {
            const int byte = (x * R::CHANNELS + c) * sizeof(Sample);
            pixel[c] = __uint_as_float(__byte_perm(run.words[byte / 4], 0, sizeof(Sample) == 1 ? 0x4440 + byte % 4 : 0x4410 + byte % 4 * 0x11));
        }
        return pixel;
    }
};

}  // namespace gpuimg
