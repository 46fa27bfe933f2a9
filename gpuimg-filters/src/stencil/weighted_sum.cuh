// The rule of a linear filter: the first setting, plus each tap times its sample.
#pragma once

namespace gpuimg {

template <class Result, bool COMPENSATED> struct WeightedSum {
    using Word = float;
    static constexpr int CHANNELS = 1;
    static constexpr bool NEEDS_CENTRE = false, MERGES_TAPS = false;

    Sum<COMPENSATED> sum;

    template <class R> static GPUIMG_FN float word(const R& run, int sample) { return sample_of(run, sample); }
    GPUIMG_FN void start(const float (&)[1], const Settings& settings) { sum = {settings[0], 0}; }
    GPUIMG_FN void add(const float (&value)[1], float tap, const Settings&) { sum.recent = fmaf(value[0], tap, sum.recent); }
    GPUIMG_FN void settle() { sum.settle(); }
    GPUIMG_FN u32 bits(int) const { return Units<Result>::rounded_bits(sum.total()); }
};

}  // namespace gpuimg
