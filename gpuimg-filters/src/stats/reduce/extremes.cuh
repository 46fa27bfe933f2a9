// The minimum and the maximum with their places, for the reduction kernel.
//
// Each is the least of some unsigned keys, with ties going to the first in row order. Only the run that holds it
// is kept, so that integers are compared two to a word; each block then looks up its winner's pixel.
#pragma once
#include "gpuimg/order.cuh"
#include "stats/reduce/finishing.cuh"

namespace gpuimg {

struct Extreme {
    double value;
    u32 x, y;
};

// A place as one word that keeps row order. Only in the largest images must it drop the column's low bits.
struct Places {
    int column_bits, dropped_bits;

    GPUIMG_FN explicit Places(const Plane& src) : column_bits(min(32 - __clz(src.width), __clz(src.height))), dropped_bits(32 - __clz(src.width) - column_bits) {}
    GPUIMG_FN u32 at(u32 x, u32 y) const { return (y << column_bits) + (x >> dropped_bits); }
    GPUIMG_FN u32 y(u32 place) const { return place >> column_bits; }
    GPUIMG_FN u32 x(u32 place) const { return (place - (y(place) << column_bits)) << dropped_bits; }
};

// Even parts are a channel's minimum, and odd ones its maximum. Its pixel is at `place`, or a little to the right.
struct alignas(8) Least {
    // Above the key of every number.
    static constexpr u32 NO_KEY = ~0u;
    static constexpr int SPARE_BITS = 32 - 8 * sizeof(Sample);

    u32 place, key;

    static GPUIMG_FN Least none() { return {0, NO_KEY}; }

    // Both zeros are one key.
    static GPUIMG_FN u32 key_of_float(int part, float value) {
        return value == value ? Order<f32>::to_unsigned(__float_as_uint(part % 2 ? 0.0f - value : 0.0f + value)) : NO_KEY;
    }

    // Of the integer at the top of `word`.
    static GPUIMG_FN u32 key_of_top(int part, u32 word) { return ((part % 2 ? ~word : word) ^ u32(SAMPLE_BIAS) << 16) & ~0u << SPARE_BITS; }
    static GPUIMG_FN u32 key_of(int part, u32 bits) { return HAS_FLOATS ? key_of_float(part, float_of(bits)) : key_of_top(part, bits << SPARE_BITS); }

    GPUIMG_FN void offer(u32 other, u32 at) {
        if ((u64(other) << 32 | at) < (u64(key) << 32 | place)) key = other, place = at;
    }

    GPUIMG_FN Least over_warp() const {
        const u32 least = warp_min(key);
        return {warp_min(key == least ? place : ~0u), least};
    }

    // A warp finds the pixel's column.
    GPUIMG_FN u32 search(int part, const Plane& src) const {
        const Places places(src);
        const u32 last = src.width - 1;
        for (u32 x = places.x(place);; x += 32) {
            const u32 bits = __ldg((const Bits<Sample>*)src.row(places.y(place)) + min(x + lane_index(), last) * CHANNEL_COUNT + part / 2);
            // The row's end stops it even if foreign memory has changed meanwhile.
            const u32 found = __ballot_sync(ALL_LANES, key_of(part, bits) == key || x + lane_index() == last);
            if (found) return x + __ffs(found) - 1;
        }
    }

    GPUIMG_FN Extreme finish(int part, const Finishing& with) const {
        const Places places(with.src);
        const float real = __uint_as_float(Order<f32>::from_unsigned(key));
        const int whole = int((part % 2 ? ~key : key) >> SPARE_BITS) - SAMPLE_BIAS;
        const double value = !HAS_FLOATS ? double(whole) : part % 2 ? 0.0f - real : real;
        return {value, places.dropped_bits ? search(part, with.src) : places.x(place), places.y(place)};
    }
};

// Makes the place exact, as far as it has the bits.
GPUIMG_FN void settle(Least& least, int part, const Plane& src) {
    const Places places(src);
    if (__all_sync(ALL_LANES, least.key != Least::NO_KEY)) least.place = places.at(least.search(part, src), places.y(least.place));
}

struct Extremes {
    using Part = Least;
    using Result = Extreme;
    static constexpr int PARTS = 2 * CHANNEL_COUNT;

    Places places;
    Least parts[PARTS];

    GPUIMG_FN explicit Extremes(const Plane& src) : places(src) { GPUIMG_FOR(i, PARTS) parts[i] = Least::none(); }
    GPUIMG_FN Least part(int i) const { return parts[i]; }

    GPUIMG_FN void add(const LonePixel& pixel, int x, int y) { GPUIMG_FOR(i, PARTS) parts[i].offer(Least::key_of(i, pixel.bits[i / 2]), places.at(x, y)); }

    template <class R> GPUIMG_FN void add(const R& run, int x, int y) {
        GPUIMG_FOR(i, PARTS) parts[i].offer(HAS_FLOATS ? least_of_floats(i, run) : least_of_integers(i, run), places.at(x, y));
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
