// Builds one place of the wavelet matrix over the columns of a level's rare elements, the top place first.
//
// It has base 32 where the usual matrix has base 2, so two places serve 1,023 columns. For each digit a
// ranked bit vector marks the elements whose digit is less. A stable sort by the digit gives the next place's
// order. Whole chunks are indexed: the common elements that fill the last one are in no query's range.
#include "gpuimg/scan.cuh"
#include "median/wavelet/level.cuh"

constexpr int WARPS = THREADS / 32;

struct Place {
    Array<u16> columns, next_columns;
    Array<u32> lesser_counts;  // [chunk][digit]: the lesser digits in the chunk, and then in those before it
    u32 index, padding;
};

extern "C" __global__ void __launch_bounds__(THREADS) count_digits(u8* scratch, Level level, Place place) {
    if (blockIdx.x >= Split(scratch, level).rare_chunks()) return;
    using Columns = Run<u16, 1, 8>;
    Columns columns[32 / Columns::PIXELS];
    GPUIMG_FOR(i, 32 / Columns::PIXELS) {
        columns[i] = Columns::load(place.columns.in(scratch) + blockIdx.x * CHUNK + (i * THREADS + threadIdx.x) * Columns::PIXELS);
    }
    __shared__ u32 counts[RADIX];
    if (threadIdx.x < RADIX) counts[threadIdx.x] = 0;
    __syncthreads();
    GPUIMG_FOR(i, 32) atomicAdd(&counts[digit_at(columns[i / 8].words[i / 2 % 4] >> i % 2 * 16, place.index)], 1u);
    __syncthreads();
    if (threadIdx.x >= RADIX) return;
    const u32 count = counts[threadIdx.x];
    place.lesser_counts.in(scratch)[blockIdx.x * RADIX + threadIdx.x] = warp_inclusive_sum(count) - count;
}

// Each warp gives a count for each digit. Returns those of the warps before this one, and of all.
struct WarpSums {
    u32 before, all;
};
template <int WARPS> GPUIMG_FN WarpSums sum_over_warps(u32 count) {
    __shared__ u32 counts[WARPS][RADIX];
    counts[warp_index()][lane_index()] = count;
    __syncthreads();
    u32 before = 0, all = 0;
    GPUIMG_FOR(warp, WARPS) {
        if (warp == warp_index()) before = all;
        all += counts[warp][lane_index()];
    }
    return {before, all};
}

// One block sums the counts: a warp takes some of the chunks, and a lane one digit.
extern "C" __global__ void __launch_bounds__(SUMMING_THREADS) sum_digits(u8* scratch, Level level, Place place) {
    const u32 chunks = Split(scratch, level).rare_chunks(), digit = lane_index();
    const u32 share = ceil_div(chunks, SUMMING_THREADS / 32), begin = warp_index() * share, end = min(begin + share, chunks);
    u32* const counts = place.lesser_counts.in(scratch) + digit;
    u32 mine = 0;
    for (u32 chunk = begin; chunk < end; chunk++) mine += counts[chunk * RADIX];
    const auto [before, all] = sum_over_warps<SUMMING_THREADS / 32>(mine);
    exclusive_sums_in_place(counts, begin, end, RADIX, before);
    if (warp_index() > 0) return;
    level.digit_starts.in(scratch)[place.index * RADIX + digit] = all;
    if (digit < level.radix(place.index)) level.lesser.in(scratch)[level.lesser_index(place.index, chunks * THREADS, digit)] = {0, all};
}

// The digits of a word's elements, a bit at a time.
struct alignas(16) DigitPlanes {
    u32 planes[DIGIT_BITS];

    GPUIMG_FN u32 less_than(u32 digit) const {
        u32 less = 0;
        GPUIMG_FOR(bit, DIGIT_BITS) less = (~planes[bit] & spread(digit, bit)) | (less & (~planes[bit] | spread(digit, bit)));
        return less;
    }

    GPUIMG_FN u32 equal_to(u32 digit) const {
        u32 equal = ~0u;
        GPUIMG_FOR(bit, DIGIT_BITS) equal &= ~(planes[bit] ^ spread(digit, bit));
        return equal;
    }

    static GPUIMG_FN u32 spread(u32 digit, int bit) { return -(digit >> bit & 1); }
};

// Writes the chunk's columns in the next place's order. They are sorted in shared memory first, so that
// those of one digit go out together. `in_chunk` and `earlier` count the digits less than this lane's.
GPUIMG_FN void sort_by_digit(u8* scratch, const Level& level, const Place& place, const DigitPlanes* words, const u16* columns,
                             WarpSums in_chunk, u32 earlier) {
    __shared__ u16 sorted[CHUNK];
    __shared__ u32 moves[RADIX];
    const u32 lane = lane_index();
    // From the number of lesser digits among `elements`, the number of this lane's own.
    const auto equal_count = [=](u32 lesser, u32 elements) {
        const u32 through = __shfl_down_sync(ALL_LANES, lesser, 1);
        return (lane == RADIX - 1 ? elements : through) - lesser;
    };
    if (warp_index() == 0) {
        const u32 start = level.digit_starts.in(scratch)[place.index * RADIX + lane];
        moves[lane] = start + equal_count(earlier, blockIdx.x * CHUNK) - in_chunk.all;
    }

    u32 next = in_chunk.all + equal_count(in_chunk.before, warp_index() * 32 * 32);
    GPUIMG_FOR(word, 32) {
        const u32 equal = words[word].equal_to(lane), column = columns[32 * word + lane], digit = digit_at(column, place.index);
        sorted[RankedWord{__shfl_sync(ALL_LANES, equal, digit), __shfl_sync(ALL_LANES, next, digit)}.rank(lane)] = column;
        next += __popc(equal);
    }
    __syncthreads();
    GPUIMG_FOR(i, 32) {
        const u32 position = i * THREADS + threadIdx.x, column = sorted[position];
        place.next_columns.in(scratch)[position + moves[digit_at(column, place.index)]] = column;
    }
}

// Each thread turns a word into planes. Then a warp takes 32 words, and a lane one digit.
extern "C" __global__ void __launch_bounds__(THREADS) index_digits(u8* scratch, Level level, Place place) {
    if (blockIdx.x >= Split(scratch, level).rare_chunks()) return;
    const u32 digit = lane_index(), warp_start = blockIdx.x * CHUNK + warp_index() * 32 * 32;
    const u32 earlier = place.lesser_counts.in(scratch)[blockIdx.x * RADIX + digit];
    const u16* const columns = place.columns.in(scratch) + warp_start;

    __shared__ DigitPlanes block_words[WARPS][32];
    DigitPlanes* const words = block_words[warp_index()];
    const auto mine = Run<u16, 1, 32>::load(columns + 32 * lane_index());
    GPUIMG_FOR(bit, DIGIT_BITS) words[lane_index()].planes[bit] = bit_plane(mine, DIGIT_BITS * place.index + bit);
    __syncwarp();

    u32 in_warp = 0;
    GPUIMG_FOR(word, 32) in_warp += __popc(words[word].less_than(digit));
    const WarpSums in_chunk = sum_over_warps<WARPS>(in_warp);

    u32 before = earlier + in_chunk.before;
    GPUIMG_FOR(word, 32) {
        const u32 bits = words[word].less_than(digit);
        if (digit < level.radix(place.index)) level.lesser.in(scratch)[level.lesser_index(place.index, warp_start / 32 + word, digit)] = {bits, before};
        before += __popc(bits);
    }
    if (place.index > 0) sort_by_digit(scratch, level, place, words, columns, in_chunk, earlier);
}
