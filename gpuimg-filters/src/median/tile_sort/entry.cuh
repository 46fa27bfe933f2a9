// The sizes of a block's work, and the word that stands for one pixel in its sorted list.
#pragma once
#include "gpuimg/sort.cuh"

namespace gpuimg {

constexpr int THREADS = 32 * BLOCK_WARPS, KEY_BITS = 8 * sizeof(SAMPLE), WINDOW_AREA = WINDOW_WIDTH * WINDOW_HEIGHT;
// The patch: the tile of outputs with its halo.
constexpr int PATCH_WIDTH = TILE_WIDTH + WINDOW_WIDTH - 1, PATCH_HEIGHT = TILE_HEIGHT + WINDOW_HEIGHT - 1;
constexpr int PATCH_AREA = PATCH_WIDTH * PATCH_HEIGHT;

// One axis of the patch, as entries record it: output i sees coordinates i to i + SPAN - 1.
// Where SQUEEZES, the coordinates that every output sees count as one, which leaves more bits for the key.
template <int OUTPUTS_, int WINDOW, int SHIFT_> struct Axis {
    static constexpr bool SQUEEZES = BRACKETS && KEY_BITS <= 16 && WINDOW > OUTPUTS_ && bit_width(OUTPUTS_ + WINDOW - 2) > 8;
    static constexpr int OUTPUTS = OUTPUTS_, SPAN = SQUEEZES ? OUTPUTS : WINDOW;
    static constexpr int SHIFT = SHIFT_, BITS = bit_width(OUTPUTS + SPAN - 2);

    static GPUIMG_FN u32 field(int at) { return u32(SQUEEZES ? min(at, OUTPUTS - 1) + max(at - (WINDOW - 1), 0) : at) << SHIFT; }
    static GPUIMG_FN int of(u32 entry) { return (entry >> SHIFT) % (1u << BITS); }
};

// From its low end, an entry holds the column, the row, and as many bits of the key as fit.
using Columns = Axis<TILE_WIDTH, WINDOW_WIDTH, 0>;
using Rows = Axis<TILE_HEIGHT, WINDOW_HEIGHT, Columns::BITS>;
constexpr int POSITION_BITS = Columns::BITS + Rows::BITS, ENTRY_KEY_BITS = 32 - POSITION_BITS;
// If not, the rest of a key is read again from the patch, by its position.
constexpr bool KEY_FITS = KEY_BITS <= ENTRY_KEY_BITS;
static_assert(KEY_FITS || !(Columns::SQUEEZES || Rows::SQUEEZES), "a squeezed position cannot be read again");
static_assert(FIRST_DIGIT_BITS <= ENTRY_KEY_BITS && LATER_DIGIT_BITS <= ENTRY_KEY_BITS, "a digit fits in an entry");

using Sort = BlockSort<THREADS, ENTRIES_EACH, FIRST_DIGIT_BITS, LATER_DIGIT_BITS>;

// Dynamic shared memory is WORK_WORDS that each phase uses in turn, then the list.
static_assert(Sort::COUNTER_WORDS <= WORK_WORDS, "the sort's counters fit");
GPUIMG_FN u32* work_area() { return dynamic_shared<u32>(); }
GPUIMG_FN u32* entry_list() { return dynamic_shared<u32>() + WORK_WORDS; }

}  // namespace gpuimg
