// For each output column and row, a mask over the sorted list: bit r says that entry r is in its windows.
//
// A lane takes 32 entries and transposes their coordinates into bit planes. Comparing all 32 with a
// constant is then one or two instructions.
#pragma once
#include "gpuimg/bits.cuh"
#include "median/tile_sort/entry.cuh"

namespace gpuimg {

// A warp builds a group of masks, and the outputs count them a chunk at a time.
constexpr int GROUP_ENTRIES = 1024, CHUNK_ENTRIES = 256, GROUP_CHUNKS = GROUP_ENTRIES / CHUNK_ENTRIES;
constexpr int GROUP_WORDS = 32 * (TILE_WIDTH + TILE_HEIGHT);
static_assert(RESIDENT_GROUPS * GROUP_WORDS <= WORK_WORDS, "the masks fit");

// The work area holds RESIDENT_GROUPS groups, each with a 128-byte line for every column and then every
// row. A line's 16-byte pieces are permuted by its number, so that eight lines can be read together.
GPUIMG_FN const uint4* mask_piece(int line, u32 chunk, int half) {
    const uint4* const group = (const uint4*)work_area() + chunk / GROUP_CHUNKS * (GROUP_WORDS / 4);
    return group + 8 * line + ((chunk % GROUP_CHUNKS * 2 + half) ^ (line & 7));
}
GPUIMG_FN const uint4* column_mask(int x, u32 chunk, int half) { return mask_piece(x, chunk, half); }
GPUIMG_FN const uint4* row_mask(int y, u32 chunk, int half) { return mask_piece(TILE_WIDTH + y, chunk, half); }

// Which of 32 numbers, given as BITS planes from the least, are at least `limit`.
template <int BITS> GPUIMG_FN u32 at_least(const u32* planes, int limit) {
    if (limit >> BITS) return 0;
    u32 result = ~0u;
    GPUIMG_FOR(bit, BITS) result = limit >> bit & 1 ? result & planes[bit] : result | planes[bit];
    return result;
}

// One warp writes one axis' lines of a group, a word to a lane. Only the first `count` entries are real.
template <class Along> GPUIMG_FN void build_masks(u32* lines, const u32* entries, int count) {
    const int lane = lane_index();
    // Each lane starts at a different quad, to stay on its own banks. A rotation undoes that below.
    u32 words[32];
    GPUIMG_FOR(i, 8) {
        const uint4 quad = ((const uint4*)entries)[8 * lane + (lane + i) % 8];
        words[4 * i] = quad.x, words[4 * i + 1] = quad.y, words[4 * i + 2] = quad.z, words[4 * i + 3] = quad.w;
    }
    transpose_bits(words);
    u32 planes[Along::BITS];
    GPUIMG_FOR(bit, Along::BITS) planes[bit] = __funnelshift_r(words[Along::SHIFT + bit], words[Along::SHIFT + bit], -4 * lane);

    // A coordinate is at least 8h + l if its high bits exceed h, or equal h and its low three reach l.
    // Neighbouring outputs share these terms, and the compiler computes each once.
    const u32 real = ~bits_from(count - 32 * lane);
    const auto high_reaches = [&](int high) { return real & at_least<Along::BITS - 3>(planes + 3, high); };
    const auto past_high = [&](int limit) { return high_reaches(limit / 8 + 1); };
    const auto by_low = [&](int limit) { return (high_reaches(limit / 8) ^ past_high(limit)) & at_least<3>(planes, limit % 8); };
    GPUIMG_FOR(output, Along::OUTPUTS) {
        const int end = output + Along::SPAN;
        lines[32 * output + (lane ^ 4 * (output % 8))] = (past_high(output) ^ past_high(end)) ^ by_low(output) ^ by_low(end);
    }
}

// The block builds the masks of up to RESIDENT_GROUPS groups of `entries`, and returns how many.
GPUIMG_FN int build_groups(const u32* entries, int count) {
    const int groups = min(RESIDENT_GROUPS, ceil_div(count, GROUP_ENTRIES));
    GPUIMG_NO_UNROLL for (int task = warp_index(); task < 2 * groups; task += BLOCK_WARPS) {
        const bool is_rows = task >= groups;
        const int group = is_rows ? task - groups : task, first = group * GROUP_ENTRIES;
        u32* const lines = work_area() + group * GROUP_WORDS;
        if (is_rows) build_masks<Rows>(lines + 32 * TILE_WIDTH, entries + first, count - first);
        else build_masks<Columns>(lines, entries + first, count - first);
    }
    __syncthreads();
    return groups;
}

// The place in a chunk of the entry that is number `rank`, from 0, of those in output (x, y)'s window.
GPUIMG_FN int find_in_chunk(int x, int y, int chunk, int rank) {
    const auto in_window = [&](int half) { return *column_mask(x, chunk, half) & *row_mask(y, chunk, half); };
    int place = 0;
    // Moves past `width` bits if the rank lies beyond their `count`.
    const auto skips = [&](int width, int count) {
        const bool beyond = rank >= count;
        if (beyond) rank -= count, place += width;
        return beyond;
    };
    uint4 bits = in_window(0);
    if (skips(128, count_bits(bits))) bits = in_window(1);
    if (skips(64, __popc(bits.x) + __popc(bits.y))) bits.x = bits.z, bits.y = bits.w;
    if (skips(32, __popc(bits.x))) bits.x = bits.y;
    GPUIMG_FOR(step, 5) {
        const int width = 16 >> step;
        if (skips(width, __popc(bits.x % (1u << width)))) bits.x >>= width;
    }
    return place;
}

}  // namespace gpuimg
