// A texel: one pixel's bits in registers. Three channels take the room of four, so that it moves in one instruction.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

template <class P> struct Texel {
    using Sample = typename P::Sample;
    static constexpr int CHANNELS = P::CHANNELS, SLOTS = CHANNELS == 3 ? 4 : CHANNELS, PER_WORD = 4 / sizeof(Sample);
    static constexpr int PIXEL_BYTES = CHANNELS * sizeof(Sample), BYTES = SLOTS * sizeof(Sample), WORDS = ceil_div(BYTES, 4);
    // What `load_pixel` needs of an address to take its fast way.
    static constexpr int ALIGNMENT = CHANNELS == 3 ? sizeof(Sample) : BYTES;

    u32 words[WORDS];

    // The texel whose channel c has the bits `bits(c)`, of which only the low end counts unless there is one channel.
    template <class BitsOf> static GPUIMG_FN Texel of_bits(BitsOf bits) {
        Texel texel;
        if constexpr (BYTES < 4) {
            texel.words[0] = CHANNELS == 1 ? bits(0) : __byte_perm(bits(0), bits(CHANNELS - 1), 0x0040);
        } else {
            const auto run = run_of_bits<Run<Sample, SLOTS, 1>>([&](int c) { return bits(c < CHANNELS ? c : 0); });
            GPUIMG_FOR(i, WORDS) texel.words[i] = run.words[i];
        }
        return texel;
    }

    static GPUIMG_FN Texel of_pixel(const P& pixel) {
        return of_bits([&](int c) { return u32(Bits<Sample>(Units<Sample>::to_bits(pixel[c]))); });
    }

    // From an address that is a multiple of BYTES.
    static GPUIMG_FN Texel load(const u8* from) {
        Texel texel;
        if constexpr (BYTES < 4) {
            texel.words[0] = *(const typename UnsignedOf<BYTES>::Type*)from;
        } else {
            const Vector<WORDS> vector = *(const Vector<WORDS>*)from;
            GPUIMG_FOR(i, WORDS) texel.words[i] = vector.words[i];
        }
        return texel;
    }

    // From a row of pixels with no padding.
    template <bool IS_ALIGNED> static GPUIMG_FN Texel load_pixel(const u8* from) {
        if constexpr (IS_ALIGNED && CHANNELS != 3) return load(from);
        else return of_bits([&](int c) { return u32(((const Bits<Sample>*)from)[c]); });
    }

    // To a row of pixels with no padding, at a multiple of ALIGNMENT.
    GPUIMG_FN void store_pixel(u8* to) const {
        if constexpr (CHANNELS == 3) {
            GPUIMG_FOR(c, 3) ((Bits<Sample>*)to)[c] = bits(c);
        } else if constexpr (BYTES < 4) {
            *(typename UnsignedOf<BYTES>::Type*)to = words[0];
        } else {
            Vector<WORDS> vector;
            GPUIMG_FOR(i, WORDS) vector.words[i] = words[i];
            *(Vector<WORDS>*)to = vector;
        }
    }

    GPUIMG_FN u32 bits(int c) const {
        if (CHANNELS == 1 || PER_WORD == 1) return words[c];
        return __byte_perm(words[c / PER_WORD], 0, PER_WORD == 4 ? 0x4440 + c : 0x4410 + 0x22 * (c % 2));
    }

    GPUIMG_FN float value(int c) const { return Units<Sample>::from_word(words[c / PER_WORD], c % PER_WORD); }

    GPUIMG_FN P pixel() const {
        P pixel;
        GPUIMG_FOR(c, CHANNELS) pixel[c] = value(c);
        return pixel;
    }
};

}  // namespace gpuimg
