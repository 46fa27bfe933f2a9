// Stages that combine two images sample by sample, and that look samples up in a table.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

struct WeightedSum {
    float first, second, offset;

    template <class P> GPUIMG_FN void operator()(const P& a, const P& b, P& out) const {
        GPUIMG_FOR(c, P::CHANNELS) out[c] = fmaf(a[c], first, fmaf(b[c], second, offset));
    }
};

struct ScaledProduct {
    float scale;

    template <class P> GPUIMG_FN void operator()(const P& a, const P& b, P& out) const {
        GPUIMG_FOR(c, P::CHANNELS) out[c] = a[c] * b[c] * scale;
    }
};

struct AbsoluteDifference {
    template <class P> GPUIMG_FN void operator()(const P& a, const P& b, P& out) const {
        GPUIMG_FOR(c, P::CHANNELS) out[c] = fabsf(a[c] - b[c]);
    }
};

// Entries are of COLUMNS samples: one for all channels, or one for each. Alpha that is kept goes to the entries' scale.
template <int COLUMNS, bool KEEPS_ALPHA> struct LookUp {
    const u8* table;

    template <class In, class Out> GPUIMG_FN void operator()(const In& in, Out& out) const {
        using Entry = typename Out::Sample;
        constexpr float LEAST = is_same<typename In::Sample, i16> ? -32768 : 0;
        GPUIMG_FOR(c, Out::CHANNELS) {
            const u32 index = __float_as_uint(in[c % In::CHANNELS] + (ROUNDER - LEAST)) & (sizeof(typename In::Sample) == 1 ? 0xff : 0xffff);
            out[c] = Units<Entry>::from_word(__ldg((const Bits<Entry>*)table + (index * COLUMNS + c % COLUMNS)), 0);
        }
        if constexpr (KEEPS_ALPHA) {
            constexpr int LAST = Out::CHANNELS - 1;
            out[LAST] = is_same<typename In::Sample, Entry> ? in[LAST] : in[LAST] * Out::FULL_SCALE / In::FULL_SCALE;
        }
    }
};

}  // namespace gpuimg
