// Leaving out of the sort the pixels that no output can select.
//
// Every window is part of the patch. So the patch's `rank` least pixels lie at or below every result, and
// likewise at the top: only PATCH_AREA - WINDOW_AREA pixels between matter, whatever the data. Those below
// are only counted, for each window.
#pragma once
#include "gpuimg/bits.cuh"
#include "median/tile_sort/patch.cuh"

namespace gpuimg {

// Every result of the tile is from `low` to `high`.
struct Bracket {
    u32 low, high;
};

// A warp reads a row of the patch, 32 pixels at a time.
constexpr int ROW_STEPS = ceil_div(PATCH_WIDTH, 32);
GPUIMG_FN bool is_in_row(int step) { return 32 * step + 32 <= PATCH_WIDTH || 32 * step + lane_index() < PATCH_WIDTH; }

constexpr int SELECT_BITS = 11, SELECT_BINS = 1 << SELECT_BITS;
static_assert(2 * SELECT_BINS <= WORK_WORDS && TILE_WIDTH * TILE_HEIGHT <= WORK_WORDS, "histograms and counts fit");
static_assert(TILE_WIDTH % 32 == 0, "a warp counts for 32 columns at a time");

// The keys that begin with `prefix` have the ranks from `start` to `end` - 1.
struct Bin {
    u32 prefix, start, end;
};

// One warp narrows `bin` to the part that holds `rank`, given the histogram of its next `bits`.
GPUIMG_FN void narrow(Bin& bin, const Bin before, const u32* histogram, int bits, u32 rank) {
    constexpr int GROUP = SELECT_BINS / 32;
    const int lane = lane_index();
    u32 sum = 0;
    GPUIMG_UNROLL_BY(16) for (int i = 0; i < GROUP; i++) sum += histogram[GROUP * lane + (i + lane) % GROUP];
    const u32 group_end = before.start + warp_inclusive_sum(sum);
    const int group = __popc(__ballot_sync(ALL_LANES, group_end <= rank));

    const u32 digit = GROUP * group + 2 * lane, first = histogram[digit], second = histogram[digit + 1];
    const u32 end = __shfl_sync(ALL_LANES, group_end - sum, group) + warp_inclusive_sum(first + second);
    const u32 middle = end - second, start = middle - first, prefix = before.prefix << bits | digit;
    if (start <= rank && rank < end) bin = rank < middle ? Bin{prefix, start, middle} : Bin{prefix + 1, middle, end};
}

// Radix-selects the two ends, and stops as soon as the pixels between them fit the list.
GPUIMG_FN Bracket find_bracket(const Patch& patch, u32 rank) {
    __shared__ Bin found[2];
    u32* const histograms = work_area();
    const int warp = warp_index();
    Bin low = {}, high = {};
    int shift = KEY_BITS;
    GPUIMG_FOR(pass, ceil_div(KEY_BITS, SELECT_BITS)) {
        const int known = shift;
        shift = max(known - SELECT_BITS, 0);
        for (int i = threadIdx.x; i < 2 * SELECT_BINS; i += THREADS) histograms[i] = 0;
        __syncthreads();
        for (int y = warp; y < PATCH_HEIGHT; y += BLOCK_WARPS) {
            u32 keys[ROW_STEPS];
            GPUIMG_FOR(step, ROW_STEPS) keys[step] = patch.key(32 * step + lane_index(), y);
            GPUIMG_FOR(step, ROW_STEPS) {
                const u32 prefix = pass ? keys[step] >> known : 0, digit = (keys[step] >> shift) % (1u << (known - shift));
                const bool counts = is_in_row(step) && (prefix == low.prefix || prefix == high.prefix);
                if (counts) atomicAdd(&histograms[digit + (prefix == low.prefix ? 0 : SELECT_BINS)], 1u);
            }
        }
        __syncthreads();
        if (warp < 2) {
            const u32* const histogram = histograms + (warp && low.prefix != high.prefix ? SELECT_BINS : 0);
            narrow(found[warp], warp ? high : low, histogram, known - shift, warp ? rank + PATCH_AREA - WINDOW_AREA : rank);
        }
        __syncthreads();
        low = found[0], high = found[1];
        if (high.end - low.start <= THREADS * ENTRIES_EACH) break;
    }
    return {low.prefix << shift, high.prefix << shift | ((1u << shift) - 1)};
}

// Lists the pixels strictly inside the bracket, with keys relative to its low end, and returns how many.
// Leaves in the work area, by output row and column, how many of each window's are at or below that end.
GPUIMG_FN int collect(const Patch& patch, Bracket bracket) {
    constexpr int OUTPUT_STEPS = ceil_div(TILE_WIDTH, 32);
    __shared__ u32 length;
    auto* const below = (int(*)[TILE_WIDTH])work_area();
    const int thread = threadIdx.x, lane = lane_index();
    for (int i = thread; i < TILE_WIDTH * TILE_HEIGHT; i += THREADS) work_area()[i] = 0;
    if (thread == 0) length = 0;
    __syncthreads();

    for (int y = warp_index(); y < PATCH_HEIGHT; y += BLOCK_WARPS) {
        u32 keys[ROW_STEPS], kept = 0;
        int counts[OUTPUT_STEPS] = {};
        GPUIMG_FOR(step, ROW_STEPS) keys[step] = patch.key(32 * step + lane, y);
        const auto is_kept = [&](int step) { return is_in_row(step) && keys[step] > bracket.low && keys[step] < bracket.high; };
        GPUIMG_FOR(step, ROW_STEPS) {
            const u32 is_below = __ballot_sync(ALL_LANES, keys[step] <= bracket.low);
            GPUIMG_FOR(outputs, OUTPUT_STEPS) {
                // Where lane 0's window starts, counted from this step's first pixel.
                const int start = 32 * (outputs - step);
                if (start <= -32 && start + WINDOW_WIDTH >= 32) {
                    counts[outputs] += __popc(is_below);
                } else if (start <= 0 && start + WINDOW_WIDTH + 31 > 0) {
                    counts[outputs] += __popc(is_below & bits_from(start + lane) & ~bits_from(start + lane + WINDOW_WIDTH));
                }
            }
            kept += is_kept(step);
        }
        // As differences down each column: the row enters the windows at one output and leaves at another.
        GPUIMG_FOR(outputs, OUTPUT_STEPS) {
            atomicAdd(&below[max(y - WINDOW_HEIGHT + 1, 0)][32 * outputs + lane], counts[outputs]);
            if (y + 1 < TILE_HEIGHT) atomicAdd(&below[y + 1][32 * outputs + lane], -counts[outputs]);
        }
        const u32 through = warp_inclusive_sum(kept), row_start = lane == 31 ? atomicAdd(&length, through) : 0;
        u32* next = entry_list() + __shfl_sync(ALL_LANES, row_start, 31) + through - kept;
        GPUIMG_FOR(step, ROW_STEPS) {
            if (is_kept(step)) *next++ = (keys[step] - bracket.low) << POSITION_BITS | Rows::field(y) | Columns::field(32 * step + lane);
        }
    }
    __syncthreads();

    if (thread < TILE_WIDTH) {
        int sum = 0;
        GPUIMG_UNROLL_BY(16) for (int y = 0; y < TILE_HEIGHT; y++) below[y][thread] = sum += below[y][thread];
    }
    __syncthreads();
    return length;
}

}  // namespace gpuimg
