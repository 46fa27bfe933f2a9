// The samples of the image that a kernel is compiled for, as numbers to add.
#pragma once
#include "gpuimg/pixel.cuh"
#include "gpuimg/plane.cuh"
#include "gpuimg/scan.cuh"

namespace gpuimg {

using Sample = SAMPLE;
constexpr int CHANNEL_COUNT = SAMPLES_PER_PIXEL, SAMPLES_PER_WORD = 4 / sizeof(Sample);
constexpr bool HAS_FLOATS = Units<Sample>::IS_FLOAT;
// Makes an integer sample unsigned.
constexpr int SAMPLE_BIAS = is_same<Sample, i16> ? 0x8000 : 0;

// Holds a sum of up to 32,768 samples.
using Subtotal = Either<HAS_FLOATS, double, int>;

// One pixel, with each sample's bits in a word of its own.
struct LonePixel {
    static constexpr int PIXELS = 1;

    u32 bits[CHANNEL_COUNT];

    static GPUIMG_FN LonePixel at(const Plane& src, int x, int y) {
        LonePixel pixel;
        GPUIMG_FOR(c, CHANNEL_COUNT) pixel.bits[c] = ((const Bits<Sample>*)src.row(y))[x * CHANNEL_COUNT + c];
        return pixel;
    }
};

// The bits of sample i, counting through channels and then pixels.
GPUIMG_FN u32 bits_of(const LonePixel& pixel, int i) { return pixel.bits[i]; }
template <class R> GPUIMG_FN u32 bits_of(const R& run, int i) {
    const u32 word = run.words[i / SAMPLES_PER_WORD], index = i % SAMPLES_PER_WORD;
    return sizeof(Sample) == 4 ? word : __byte_perm(word, 0, sizeof(Sample) == 1 ? 0x4440 + index : 0x4410 + 0x22 * index);
}

GPUIMG_FN float float_of(u32 bits) { return is_same<Sample, f16> ? half_to_float(bits) : Units<Sample>::from_word(bits, 0); }
GPUIMG_FN Subtotal number_of(u32 bits) { return HAS_FLOATS ? Subtotal(float_of(bits)) : Subtotal(SAMPLE_BIAS ? int(i16(bits)) : int(bits)); }

// The sum over each `lanes` neighbouring lanes, a power of two, in an order that is always the same.
template <class T> GPUIMG_FN T sum_over_lanes(T value, int lanes = 32) {
    if constexpr (sizeof(T) == 4) if (lanes == 32) return warp_sum(u32(value));
    GPUIMG_FOR(step, 5) if (1 << step < lanes) value += __shfl_xor_sync(ALL_LANES, value, 1 << step);
    return value;
}

// A warp's sum, which must be under 2^54.
GPUIMG_FN u64 warp_tally(u64 value) { return (u64(warp_sum(u32(value >> 27))) << 27) + warp_sum(u32(value) & 0x7ffffff); }
GPUIMG_FN u32 warp_tally(u32 value) { return warp_sum(value); }

}  // namespace gpuimg
