// The minimum and the maximum with their places, for the reduction kernel.
//
// Each is the least of some unsigned keys, with ties going to the first in row order. Only the run that holds it
// is kept, so that integers are compared two to a word; its pixel is looked up once, at the end.
#pragma once
#include "gpuimg/order.cuh"
#include "stats/reduce/finishing.cuh"

namespace gpuimg {

struct Extreme {
    double value;
    u32 x, y;
};

// Even parts are a channel's minimum, and odd ones its maximum. The pixel is among the 32 from (x, y).
struct alignas(8) Least {
    // Above the key of every number.
    static constexpr u32 NO_KEY = ~0u;
    static constexpr int SPARE_BITS = 32 - 8 * sizeof(Sample);

    u32 y, key, x, unused;

    static GPUIMG_FN Least none() { return {0, NO_KEY, 0, 0}; }

    // Both zeros are one key.
    static GPUIMG_FN u32 key_of_float(int part, float value) {
        return value == value ? Order<f32>::to_unsigned(__float_as_uint(part % 2 ? 0.0f - value : 0.0f + value)) : NO_KEY;
    }

    // Of the integer at the top of `word`.
    static GPUIMG_FN u32 key_of_top(int part, u32 word) { return ((part % 2 ? ~word : word) ^ u32(SAMPLE_BIAS) << 16) & ~0u << SPARE_BITS; }
    static GPUIMG_FN u32 key_of(int part, u32 bits) { return HAS_FLOATS ? key_of_float(part, float_of(bits)) : key_of_top(part, bits << SPARE_BITS); }

    // `may_be_left` unless the place is known to be right of all that were offered in its row.
    GPUIMG_FN void offer(u32 other, u32 at_x, u32 at_y, bool may_be_left) {
        const u64 offered = u64(other) << 32 | at_y, held = u64(key) << 32 | y;
        if (offered < held || (may_be_left && offered == held && at_x < x)) key = other, x = at_x, y = at_y;
    }

    GPUIMG_FN Least over_warp() const {
        const u32 least = warp_min(key), top = warp_min(key == least ? y : ~0u);
        return {top, least, warp_min(key == least && y == top ? x : ~0u), 0};
    }

    GPUIMG_FN Extreme finish(int part, const Finishing& with) const {
        const int column = min(int(x) + lane_index(), with.src.width - 1);
        const u32 bits = ((const Bits<Sample>*)with.src.row(y))[column * CHANNEL_COUNT + part / 2];
        const int first = __ffs(__ballot_sync(ALL_LANES, key_of(part, bits) == key)) - 1;
        return {__shfl_sync(ALL_LANES, number_of(bits), first) + 0.0, x + first, y};
    }
};

struct Extremes {
    using Part = Least;
    using Result = Extreme;
    static constexpr int PARTS = 2 * CHANNEL_COUNT;

    Least parts[PARTS];

    GPUIMG_FN Extremes() { GPUIMG_FOR(i, PARTS) parts[i] = Least::none(); }
    GPUIMG_FN Least part(int i) const { return parts[i]; }

    GPUIMG_FN void add(const LonePixel& pixel, int x, int y) { GPUIMG_FOR(i, PARTS) parts[i].offer(Least::key_of(i, pixel.bits[i / 2]), x, y, true); }

    template <class R> GPUIMG_FN void add(const R& run, int x, int y) {
        static_assert(R::PIXELS <= 16, "a warp finds the pixel");
        GPUIMG_FOR(i, PARTS) parts[i].offer(HAS_FLOATS ? least_of_floats(i, run) : least_of_integers(i, run), x, y, false);
    }

    template <class R> static GPUIMG_FN u32 least_of_floats(int part, const R& run) {
        float best = 0;
        GPUIMG_FOR(x, R::PIXELS) {
            const float value = float_of(bits_of(run, x * CHANNEL_COUNT + part / 2));
            best = x == 0 ? value : part % 2 ? fmaxf(best, value) : fminf(best, value);
        }
        return Least::key_of_float(part, best);
    }

    // Each sample is brought to the top of a half of a word, where whatever lies below it does not matter.
    template <class R> static GPUIMG_FN u32 least_of_integers(int part, const R& run) {
        constexpr int PER_HALF = SAMPLES_PER_WORD > 2 ? 2 : 1;
        constexpr u32 NONE[2] = {SAMPLE_BIAS ? 0x7fff7fff : ~0u, SAMPLE_BIAS ? 0x80008000 : 0};
        // The best of the words whose low half is of `channel`. Parts that need the same one share the work.
        const auto best_pair = [&](int channel) {
            u32 best = NONE[part % 2];
            GPUIMG_FOR(i, R::WORDS) GPUIMG_FOR(j, PER_HALF) if ((i * SAMPLES_PER_WORD + j) % CHANNEL_COUNT == channel) {
                const u32 pair = run.words[i] << 8 * (PER_HALF - 1 - j);
                best = part % 2 ? Order<Sample>::greater<true>(best, pair) : Order<Sample>::lesser<true>(best, pair);
            }
            return best;
        };
        const u32 low = best_pair(part / 2) << 16, high = best_pair((part / 2 + 2 * CHANNEL_COUNT - PER_HALF) % CHANNEL_COUNT);
        return Least::key_of_top(part, part % 2 ? Order<Sample>::greater<false>(low, high) : Order<Sample>::lesser<false>(low, high));
    }
};

}  // namespace gpuimg
