// One level of the matrix: a bit of every key, and a wavelet matrix over the columns of the rarer bit.
#pragma once
#include "gpuimg/run.cuh"
#include "median/wavelet/batch.cuh"

// A block builds a chunk of the sequence: a word of 32 elements for each thread.
constexpr u32 CHUNK = 32 * THREADS;
// Columns are split by digits, not bits, so that a warp builds a word with a digit to a lane.
constexpr u32 RADIX = 1 << DIGIT_BITS;
static_assert(RADIX == 32);

// A word of a bit vector, with the number of set bits before it.
struct alignas(8) RankedWord {
    u32 bits, before;
    GPUIMG_FN u32 rank(u32 position) const { return before + __popc(bits & ((1u << position % 32) - 1)); }
};

// One bit of each of 32 values.
template <class T> GPUIMG_FN u32 bit_plane(const Run<T, 1, 32>& values, u32 bit) {
    constexpr int PER_WORD = 4 / sizeof(T);
    constexpr u32 LOWEST_BITS = ~0u / T(~0u);
    // The product has the lowest bits side by side at its top.
    constexpr u32 GATHER = PER_WORD == 4 ? 0x10204080 : PER_WORD == 2 ? 0x40008000 : 0x80000000;
    u32 plane = 0;
    GPUIMG_FOR(i, 32 / PER_WORD) plane = plane >> PER_WORD | ((values.words[i] >> bit & LOWEST_BITS) * GATHER & ~(~0u >> PER_WORD));
    return plane;
}

// Each bit vector has one word more than its elements, for a range that ends at the last.
struct Level {
    Array<RankedWord> bits;
    Array<u32> ones;           // the set bits before each chunk, and before the end
    Array<u32> digit_starts;   // [place][digit]: where the digit's elements start in the next place's order
    Array<RankedWord> lesser;  // [place][word][digit]: the elements whose digit is less
    u32 chunks, key_bit;
    u32 places, place_stride;  // a column's digits have places from 0, the least significant
    u32 top_radix, padding;    // the digits that `lesser` has in the top place

    GPUIMG_FN u32 radix(u32 place) const { return place == places - 1 ? top_radix : RADIX; }
    GPUIMG_FN u32 lesser_index(u32 place, u32 word, u32 digit) const { return place * place_stride + digit + word * radix(place); }
};

GPUIMG_FN u32 digit_at(u32 column, u32 place) { return (column >> DIGIT_BITS * place) % RADIX; }

// How a level splits the sequence. The next order has the elements of the rarer bit first, so that at most half
// of them need their columns indexed.
struct Split {
    u32 rare_bit, rare_count;

    GPUIMG_FN Split(u8* scratch, const Level& level) {
        const u32 ones = level.ones.in(scratch)[level.chunks], zeros = level.chunks * CHUNK - ones;
        rare_bit = ones < zeros;
        rare_count = min(ones, zeros);
    }

    GPUIMG_FN u32 rare_chunks() const { return (rare_count + CHUNK - 1) / CHUNK; }

    // Where `position` is in the next order: among the rare elements, and among the common ones.
    GPUIMG_FN u32 among_rare(u32 position, u32 ones_before) const { return rare_bit ? ones_before : position - ones_before; }
    GPUIMG_FN u32 among_common(u32 position, u32 among_rare) const { return rare_count + position - among_rare; }
};

// Replaces each count from `begin` to `end` by `sum` plus those before it, and returns the sum after them.
GPUIMG_FN u32 exclusive_sums_in_place(u32* counts, u32 begin, u32 end, u32 stride, u32 sum) {
    // Several loads at a time, since the one block that runs this has no other way to hide their latency.
    constexpr int AT_ONCE = 8;
    for (u32 first = begin; first < end; first += AT_ONCE) {
        u32 loaded[AT_ONCE];
        GPUIMG_FOR(i, AT_ONCE) loaded[i] = first + i < end ? counts[(first + i) * stride] : 0;
        GPUIMG_FOR(i, AT_ONCE) if (first + i < end) counts[(first + i) * stride] = sum, sum += loaded[i];
    }
    return sum;
}
