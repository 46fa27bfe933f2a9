// Turns one channel's histogram into a table from each level to its new one, by a scan along the levels.
//
// One warp does the 256 levels of a byte, and a block of 32 warps the 65,536 of a word. A warp goes through
// its span in steps, with eight neighbouring levels to a lane. Floats round as OpenCV's do.
#pragma once
#include "stats/samples.cuh"

namespace gpuimg {

constexpr int LEVELS = 1 << 8 * sizeof(Sample), TABLE_WARPS = sizeof(Sample) == 1 ? 1 : 32;

struct Curve {
    enum Kind : u32 { EQUALIZE, OTSU, CLIP } kind;
    u32 kept_channel;  // its table changes nothing
    u64 pixels;        // in each histogram
    u64 limit;         // for CLIP, the most that a level counts for
};

// This thread's part in building one table. All threads of its warps make each call.
struct TableBuilder {
    static constexpr int LANE_LEVELS = 8, SPAN = LEVELS / TABLE_WARPS, STEP = 32 * LANE_LEVELS;
    using Counts = u64[LANE_LEVELS];
    using Entries = Run<Sample, 1, LANE_LEVELS>;

    const u64* histogram;
    Sample* table;

    static GPUIMG_FN int warp() { return TABLE_WARPS == 1 ? 0 : threadIdx.y; }

    // Calls `visit(first level, counts)` for each step.
    template <class Visit> GPUIMG_FN void for_each_step(Visit visit) const {
        GPUIMG_UNROLL_BY(2) for (int step = 0; step < SPAN; step += STEP) {
            const int first = warp() * SPAN + step + threadIdx.x * LANE_LEVELS;
            const auto words = Run<u32, 2, LANE_LEVELS>::load(histogram + first);
            Counts counts;
            memcpy(counts, &words, sizeof(Counts));
            visit(first, counts);
        }
    }

    // Combines `value` over the threads of the first `warps` warps, of which there may be none.
    template <class Combine> static GPUIMG_FN u64 combined(u64 value, u64 none, int warps, Combine combine) {
        const auto over_warp = [&](u64 value) {
            GPUIMG_FOR(step, 5) value = combine(value, __shfl_xor_sync(ALL_LANES, value, 1 << step));
            return value;
        };
        if (TABLE_WARPS == 1) return warps ? over_warp(value) : none;
        __shared__ u64 of_warp[TABLE_WARPS];
        value = over_warp(value);
        __syncthreads();
        if (threadIdx.x == 0) of_warp[warp()] = value;
        __syncthreads();
        return over_warp(int(threadIdx.x) < warps ? of_warp[threadIdx.x % TABLE_WARPS] : none);
    }

    static GPUIMG_FN u64 sum(u64 value, int warps) { return combined(value, 0, warps, [](u64 a, u64 b) { return a + b; }); }
    static GPUIMG_FN u64 least(u64 value) { return combined(value, ~0ull, TABLE_WARPS, [](u64 a, u64 b) { return min(a, b); }); }

    // Replaces a step's values by their running sums from `carry`, and moves that on.
    static GPUIMG_FN void accumulate(Counts& values, u64& carry) {
        GPUIMG_FOR(i, LANE_LEVELS - 1) values[i + 1] += values[i];
        const u64 through = carry + warp_inclusive_sum(values[LANE_LEVELS - 1]), before = through - values[LANE_LEVELS - 1];
        GPUIMG_FOR(i, LANE_LEVELS) values[i] += before;
        carry = __shfl_sync(ALL_LANES, through, 31);
    }

    template <class Entry> GPUIMG_FN void write(int first, Entry entry) const { run_of_bits<Entries>(entry).store(table + first); }
    static GPUIMG_FN u32 scaled(u64 count, float scale) { return Units<Sample>::to_bits(fminf(float(count) * scale, LEVELS - 1)); }

    GPUIMG_FN void keep() const {
        for_each_step([&](int first, Counts&) { write(first, [&](int i) { return u32(first + i); }); });
    }

    // The darkest level present goes to 0, and the others by their rank among the remaining pixels.
    GPUIMG_FN void equalize(u64 pixels) const {
        u64 mine = 0, darkest = ~0ull;
        for_each_step([&](int first, Counts& counts) {
            GPUIMG_FOR(i, LANE_LEVELS) {
                if (mine == 0 && counts[i] != 0) darkest = u64(first + i) << 48 | counts[i];
                mine += counts[i];
            }
        });
        const u64 skipped = least(darkest) << 16 >> 16;
        if (skipped == pixels) return keep();
        const float scale = float(LEVELS - 1) / float(pixels - skipped);
        u64 carry = sum(mine, warp());
        for_each_step([&](int first, Counts& counts) {
            accumulate(counts, carry);
            write(first, [&](int i) { return scaled(counts[i] - min(skipped, counts[i]), scale); });
        });
    }

    // Splits after the first level that gives the greatest variance between the two classes.
    GPUIMG_FN void split(u64 pixels) const {
        u64 my_count = 0, my_moment = 0;
        for_each_step([&](int first, Counts& counts) { GPUIMG_FOR(i, LANE_LEVELS) my_count += counts[i], my_moment += counts[i] * (first + i); });
        const u64 moment = sum(my_moment, TABLE_WARPS);
        u64 count_carry = sum(my_count, warp()), moment_carry = sum(my_moment, warp());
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
        const int threshold = least(rank == least(rank) ? best_level : LEVELS);
        for_each_step([&](int first, Counts&) { write(first, [&](int i) { return first + i > threshold ? LEVELS - 1u : 0u; }); });
    }

    // What is cut off goes evenly to all levels, and the remainder to every so many from the first.
    GPUIMG_FN void clip(u64 pixels, u64 limit) const {
        u64 mine = 0;
        for_each_step([&](int, Counts& counts) { GPUIMG_FOR(i, LANE_LEVELS) mine += min(counts[i], limit); });
        const u64 excess = pixels - sum(mine, TABLE_WARPS);
        const u32 remainder = excess % LEVELS, spacing = LEVELS / max(remainder, 1u);
        const float scale = float(LEVELS - 1) / float(pixels);
        u64 carry = sum(mine, warp());
        for_each_step([&](int first, Counts& counts) {
            GPUIMG_FOR(i, LANE_LEVELS) counts[i] = min(counts[i], limit) + excess / LEVELS;
            accumulate(counts, carry);
            const u64 spread_before_span = excess / LEVELS * (warp() * SPAN);
            write(first, [&](int i) { return scaled(counts[i] + spread_before_span + min((first + i) / spacing + 1, remainder), scale); });
        });
    }

    // For a table of the whole image.
    GPUIMG_FN void build_global(const Curve& curve, u32 channel) const {
        if (channel == curve.kept_channel) keep();
        else if (curve.kind == Curve::EQUALIZE) equalize(curve.pixels);
        else split(curve.pixels);
    }
};

}  // namespace gpuimg
