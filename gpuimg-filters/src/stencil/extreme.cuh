// The rule of erosion and dilation: the least or the greatest sample, in the order of gpuimg/order.cuh.
#pragma once
#include "gpuimg/order.cuh"

namespace gpuimg {

template <class Sample, bool GREATEST> struct Extreme {
    using Word = u32;
    static constexpr int CHANNELS = 1;
    static constexpr bool NEEDS_CENTRE = false, MERGES_TAPS = true;

    u32 key;

    template <class R> static GPUIMG_FN u32 word(const R& run, int sample) {
        constexpr int PER_WORD = 4 / sizeof(Sample);
        const u32 selector = sizeof(Sample) == 1 ? 0x4440 + sample % 4 : 0x4410 + sample % 2 * 0x22;
        const u32 word = run.words[sample / PER_WORD];
        return Order<Sample>::to_unsigned(PER_WORD == 1 ? word : __byte_perm(word, 0, selector));
    }
    GPUIMG_FN void start(const u32 (&)[1], const Settings&) { key = GREATEST ? 0 : ~0u; }
    GPUIMG_FN void add(const u32 (&other)[1], float, const Settings&) { key = GREATEST ? max(key, other[0]) : min(key, other[0]); }
    GPUIMG_FN void settle() {}
    GPUIMG_FN u32 bits(int) const { return Order<Sample>::SIGNED ? Order<Sample>::from_unsigned(key) : key; }
};

}  // namespace gpuimg
