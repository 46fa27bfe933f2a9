// Turns one channel's histogram into a table from each level to its new one, by a scan along the levels.
//
// Each of a block's warps goes through a span of the levels, in steps: one step of a level to a lane for bytes,
// and eight of eight for words. Floats round as OpenCV's do.
#pragma once
#include "stats/samples.cuh"

namespace gpuimg {

constexpr int LEVELS = 1 << 8 * sizeof(Sample), TABLE_WARPS = sizeof(Sample) == 1 ? 8 : 32;

struct Curve {
    enum Kind : u32 { EQUALIZE, OTSU, CLIP } kind;
    u32 kept_channel;  // its table changes nothing
    u64 pixels;        // in each histogram
    u64 limit;         // for CLIP, the most that a level counts for
};

// This thread's part in building one table. All threads of a block of 32 by TABLE_WARPS make each call.
// Count holds the number of pixels, and for `split` the sum of their levels.
template <class Count> struct TableBuilder {
    static constexpr int LANE_LEVELS = sizeof(Sample) == 1 ? 1 : 8, SPAN = LEVELS / TABLE_WARPS, STEP = 32 * LANE_LEVELS;
    using Counts = Count[LANE_LEVELS];

    const u64* histogram;
    Sample* table;

    // Calls `visit(first level, counts)` for each step.
    template <class Visit> GPUIMG_FN void for_each_step(Visit visit) const {
        GPUIMG_UNROLL_BY(2) for (int step = 0; step < SPAN; step += STEP) {
            const int first = threadIdx.y * SPAN + step + threadIdx.x * LANE_LEVELS;
            const auto words = Run<u32, 2, LANE_LEVELS>::load(histogram + first);
            Counts counts;
            GPUIMG_FOR(i, LANE_LEVELS) counts[i] = u64(words.words[2 * i + 1]) << 32 | words.words[2 * i];
            visit(first, counts);
        }
    }

    // Lane i gets warp i's `value`; the lanes beyond get those of the first again.
    template <class T> static GPUIMG_FN T exchange(T value) {
        __shared__ T of_warp[TABLE_WARPS];
        __syncthreads();
        if (threadIdx.x == 0) of_warp[threadIdx.y] = value;
        __syncthreads();
        return of_warp[threadIdx.x % TABLE_WARPS];
    }

    struct Sums {
        Count before_span, all;
    };

    static GPUIMG_FN Sums sums(Count mine) {
        const Count theirs = exchange(warp_tally(mine));
        return {warp_tally(threadIdx.x < threadIdx.y ? theirs : 0), warp_tally(threadIdx.x < TABLE_WARPS ? theirs : 0)};
    }

    static GPUIMG_FN u32 least(u32 mine) { return warp_min(exchange(warp_min(mine))); }

    // Replaces a step's values by their running sums from `carry`, and moves that on.
    static GPUIMG_FN void accumulate(Counts& values, Count& carry) {
        GPUIMG_FOR(i, LANE_LEVELS - 1) values[i + 1] += values[i];
        const Count through = carry + warp_inclusive_sum(values[LANE_LEVELS - 1]), before = through - values[LANE_LEVELS - 1];
        GPUIMG_FOR(i, LANE_LEVELS) values[i] += before;
        if (STEP < SPAN) carry = __shfl_sync(ALL_LANES, through, 31);
    }

    template <class Entry> GPUIMG_FN void write(int first, Entry entry) const {
        if constexpr (LANE_LEVELS == 1) table[first] = entry(0);
        else run_of_bits<Run<u16, 1, 8>>(entry).store(table + first);
    }

    static GPUIMG_FN u32 scaled(Count count, float scale) { return Units<Sample>::to_bits(fminf(float(count) * scale, LEVELS - 1)); }

    GPUIMG_FN void keep() const {
        for_each_step([&](int first, Counts&) { write(first, [&](int i) { return u32(first + i); }); });
    }

    // The darkest level present goes to 0, and the others by their rank among the remaining pixels.
    GPUIMG_FN void equalize(Count pixels) const {
        Count mine = 0;
        u32 darkest = LEVELS - 1;
        for_each_step([&](int first, Counts& counts) {
            GPUIMG_FOR(i, LANE_LEVELS) mine += counts[i], darkest = counts[i] ? min(darkest, u32(first + i)) : darkest;
        });
        const Count skipped = histogram[least(darkest)];
        Count carry = sums(mine).before_span;
        if (skipped == pixels) return keep();
        const float scale = float(LEVELS - 1) / float(pixels - skipped);
        for_each_step([&](int first, Counts& counts) {
            accumulate(counts, carry);
            write(first, [&](int i) { return scaled(counts[i] - min(skipped, counts[i]), scale); });
        });
    }

    // Splits after the first level that gives the greatest variance between the two classes.
    GPUIMG_FN void split(u64 pixels) const {
        u64 my_count = 0, my_moment = 0;
        for_each_step([&](int first, Counts& counts) { GPUIMG_FOR(i, LANE_LEVELS) my_count += counts[i], my_moment += counts[i] * (first + i); });
        const Sums of_moments = sums(my_moment);
        const u64 moment = of_moments.all;
        u64 count_carry = sums(my_count).before_span, moment_carry = of_moments.before_span;
        double best = 0;
        int best_level = 0;
        for_each_step([&](int first, Counts& counts) {
            Counts moments;
            GPUIMG_FOR(i, LANE_LEVELS) moments[i] = counts[i] * (first + i);
            accumulate(counts, count_carry), accumulate(moments, moment_carry);
            GPUIMG_FOR(i, LANE_LEVELS) {
                const double below = counts[i], above = pixels - counts[i], gap = double(moment - moments[i]) * below - double(moments[i]) * above;
                const double variance = gap * gap / fmax(below * above, 1.0);
                if (variance > best) best = variance, best_level = first + i;
            }
        });
        // Positive doubles order as their bits do.
        const u64 rank = ~__double_as_longlong(best);
        const u64 high = least(rank >> 32), best_rank = high << 32 | least(rank >> 32 == high ? u32(rank) : ~0u);
        const int threshold = least(rank == best_rank ? best_level : LEVELS);
        for_each_step([&](int first, Counts&) { write(first, [&](int i) { return first + i > threshold ? LEVELS - 1u : 0u; }); });
    }

    // What is cut off goes evenly to all levels, and the remainder to every so many from the first.
    GPUIMG_FN void clip(u64 pixels, u64 limit) const {
        u64 mine = 0;
        for_each_step([&](int, Counts& counts) { GPUIMG_FOR(i, LANE_LEVELS) mine += min(counts[i], limit); });
        const Sums kept = sums(mine);
        const u64 excess = pixels - kept.all;
        const u32 remainder = excess % LEVELS, spacing = LEVELS / max(remainder, 1u);
        const float scale = float(LEVELS - 1) / float(pixels);
        u64 carry = kept.before_span + excess / LEVELS * (threadIdx.y * SPAN);
        for_each_step([&](int first, Counts& counts) {
            GPUIMG_FOR(i, LANE_LEVELS) counts[i] = min(counts[i], limit) + excess / LEVELS;
            accumulate(counts, carry);
            write(first, [&](int i) { return scaled(counts[i] + min((first + i) / spacing + 1, remainder), scale); });
        });
    }
};

}  // namespace gpuimg
