// Samples as integer keys that compare in the samples' own order, and convert back bit for bit.
//
// Floats are ordered -inf < -0 < +0 < +inf < NaN, whatever the NaN's sign. A word holds one f32 key or
// two 16-bit ones; a u8 fills both bytes of its half.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

template <class Sample> struct Order {
    static constexpr bool SIGNED = !is_same<Sample, u8> && !is_same<Sample, u16>;

    // After the fold, only negative NaNs lie below -inf. Subtracting their number wraps them to the top.
    static GPUIMG_FN u32 to_key(u32 word) {
        if constexpr (is_same<Sample, f32>) return fold(word) - 0x7fffff;
        else if constexpr (is_same<Sample, f16>) return __vsub2(fold(word), 0x03ff03ff);
        else return word;
    }

    static GPUIMG_FN u32 from_key(u32 key) {
        if constexpr (is_same<Sample, f32>) return fold(key + 0x7fffff);
        else if constexpr (is_same<Sample, f16>) return fold(__vadd2(key, 0x03ff03ff));
        else return key;
    }

    // One sample's bits as an unsigned key of the same width, and back.
    static GPUIMG_FN u32 to_unsigned(u32 bits) { return Bits<Sample>(to_key(bits) ^ SIGN_BIT); }
    static GPUIMG_FN Bits<Sample> from_unsigned(u32 key) { return from_key(key ^ SIGN_BIT); }

    // PAIRED compares each half on its own: one instruction from Hopper on, several before. Otherwise
    // the word is one key, with a 16-bit key in both halves.
    template <bool PAIRED> static GPUIMG_FN u32 lesser(u32 a, u32 b) {
        if constexpr (PAIRED) return SIGNED ? __vmins2(a, b) : __vminu2(a, b);
        else return SIGNED ? u32(min(int(a), int(b))) : min(a, b);
    }

    template <bool PAIRED> static GPUIMG_FN u32 greater(u32 a, u32 b) {
        if constexpr (PAIRED) return SIGNED ? __vmaxs2(a, b) : __vmaxu2(a, b);
        else return SIGNED ? u32(max(int(a), int(b))) : max(a, b);
    }

private:
    static constexpr u32 SIGN_BIT = SIGNED ? 1u << (8 * sizeof(Sample) - 1) : 0;

    // Sign and magnitude to two's complement order, and back.
    static GPUIMG_FN u32 fold(u32 word) {
        return word ^ (sizeof(Sample) == 4 ? u32(int(word) >> 31) & 0x7fffffff : (word >> 15 & 0x10001) * 0x7fff);
    }
};

}  // namespace gpuimg
