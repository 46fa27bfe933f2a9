// Builds a level of the wavelet matrix over the keys: a ranked vector of one bit of each, and then the next
// level's order, which is a stable partition by that bit.
#include "gpuimg/scan.cuh"
#include "median/wavelet/level.cuh"

using Key = UnsignedOf<KEY_BYTES>::Type;

// Writes each chunk's words, and its number of ones.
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
        level.bits.in(scratch)[level.chunks * THREADS] = {0, 0};
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) partition(u8* scratch, Level level, Sequence<Key> from, Sequence<Key> to) {
    const KeyBits bits(scratch, level);
    const u32 first = blockIdx.x * THREADS * MOVED_ELEMENTS + threadIdx.x;
    // All loads come before the first store, which the compiler cannot tell apart from them.
    u32 keys[MOVED_ELEMENTS], columns[MOVED_ELEMENTS], among_rare[MOVED_ELEMENTS];
    GPUIMG_FOR(i, MOVED_ELEMENTS) {
        const u32 position = first + i * THREADS;
        keys[i] = from.keys.in(scratch)[position];
        columns[i] = from.columns.in(scratch)[position];
        among_rare[i] = bits.among_rare(position);
    }
    GPUIMG_FOR(i, MOVED_ELEMENTS) {
        const bool is_rare = (keys[i] >> level.key_bit & 1) == bits.rare_bit;
        const u32 next = is_rare ? among_rare[i] : bits.among_common(first + i * THREADS, among_rare[i]);
        to.keys.in(scratch)[next] = keys[i];
        to.columns.in(scratch)[next] = columns[i];
    }
}
