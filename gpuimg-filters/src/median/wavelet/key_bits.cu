// Builds a level of the wavelet matrix over the keys: a ranked vector of one bit of each, and then the next
// level's order, which is a stable partition by that bit.
#include "gpuimg/scan.cuh"
#include "median/wavelet/level.cuh"

using Key = UnsignedOf<KEY_BYTES>::Type;

// Writes each chunk's words, ranked within it, and its number of ones.
extern "C" __global__ void __launch_bounds__(THREADS) mark_bits(u8* scratch, Level level, Sequence<Key> sequence) {
    const u32 word = thread_x();
    const u32 bits = bit_plane(Run<Key, 1, 32>::load(sequence.keys.in(scratch) + 32 * word), level.key_bit);
    const u32 before = block_exclusive_sum<THREADS>(__popc(bits));
    level.bits.in(scratch)[word] = {bits, before};
    if (threadIdx.x == THREADS - 1) level.ones.in(scratch)[blockIdx.x] = before + __popc(bits);
}

// One block turns the ones in each chunk into the ones before it.
extern "C" __global__ void __launch_bounds__(THREADS) sum_bits(u8* scratch, Level level) {
    u32* const ones = level.ones.in(scratch);
    const u32 share = ceil_div(level.chunks, THREADS), begin = threadIdx.x * share, end = min(begin + share, level.chunks);
    u32 mine = 0;
    for (u32 chunk = begin; chunk < end; chunk++) mine += ones[chunk];
    const u32 total = exclusive_sums_in_place(ones, begin, end, 1, block_exclusive_sum<THREADS>(mine));
    if (threadIdx.x == THREADS - 1) {
        ones[level.chunks] = total;
        level.bits.in(scratch)[level.chunks * THREADS] = {0, total};
    }
}

// Moves the elements to the next order, and adds the ones of earlier chunks to each word's count.
extern "C" __global__ void __launch_bounds__(THREADS) partition(u8* scratch, Level level, Sequence<Key> from, Sequence<Key> to) {
    const Split split(scratch, level);
    const u32 first = blockIdx.x * THREADS * MOVED_ELEMENTS + threadIdx.x, earlier_ones = level.ones.in(scratch)[first / CHUNK];
    u32 keys[MOVED_ELEMENTS], columns[MOVED_ELEMENTS], ones_before[MOVED_ELEMENTS];
    GPUIMG_FOR(i, MOVED_ELEMENTS) {
        keys[i] = (from.keys.in(scratch) + first)[i * THREADS];
        columns[i] = (from.columns.in(scratch) + first)[i * THREADS];
        const RankedWord word = (level.bits.in(scratch) + first / 32)[i * THREADS / 32];
        ones_before[i] = earlier_ones + word.rank(first);
    }
    // Only this warp reads these words.
    __syncwarp();
    GPUIMG_FOR(i, MOVED_ELEMENTS) {
        if (lane_index() == 0) (level.bits.in(scratch) + first / 32)[i * THREADS / 32].before = ones_before[i];
        const u32 position = first + i * THREADS, among_rare = split.among_rare(position, ones_before[i]);
        const bool is_rare = (keys[i] >> level.key_bit & 1) == split.rare_bit;
        const u32 next = is_rare ? among_rare : split.among_common(position, among_rare);
        to.keys.in(scratch)[next] = keys[i];
        to.columns.in(scratch)[next] = columns[i];
    }
}
