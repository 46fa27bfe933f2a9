// Barriers, votes and shuffles: where the threads of a block or a warp meet.
#pragma once
#include "context.h"

// ---- Blocks ----

inline int __syncthreads_count(int vote, unsigned line = __builtin_LINE()) {
    return gpuimg_host::context->meet_block(gpuimg_host::context, line, vote);
}
inline int __syncthreads_or(int vote, unsigned line = __builtin_LINE()) { return __syncthreads_count(vote, line) > 0; }
inline int __syncthreads_and(int vote, unsigned line = __builtin_LINE()) { return __syncthreads_count(!vote, line) == 0; }
inline void __syncthreads(unsigned line = __builtin_LINE()) { __syncthreads_count(0, line); }
inline void __trap(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
    gpuimg_host::context->fault(gpuimg_host::context, "__trap()", file, line);
}

// ---- Warps ----

namespace gpuimg_host {

enum class Shuffle { INDEX, UP, DOWN, XOR };

template <Shuffle KIND> __attribute__((noinline)) Word shuffle_word(unsigned mask, Word value, int operand, int width) {
    const Context* const mine = context;
    const int lane = mine->lane, first = lane & -width, last = first + width - 1;
    int source = first + (operand & (width - 1));
    if (KIND == Shuffle::UP) source = lane - operand < first ? lane : lane - operand;
    if (KIND == Shuffle::DOWN) source = lane + operand > last ? lane : lane + operand;
    if (KIND == Shuffle::XOR) source = (lane ^ operand) > last ? lane : lane ^ operand;
    return mine->meet_warp(mine, mask, value)->values[source];
}

template <Shuffle KIND, class T> inline T shuffle(unsigned mask, T value, int operand, int width) {
    static_assert(sizeof(T) <= sizeof(Word));
    Word word = 0;
    __builtin_memcpy(&word, &value, sizeof(T));
    word = shuffle_word<KIND>(mask, word, operand & 31, width);
    __builtin_memcpy(&value, &word, sizeof(T));
    return value;
}

}  // namespace gpuimg_host

#define GPUIMG_SHUFFLE(name, KIND)                                                            \
    template <class T> inline T name(unsigned mask, T value, int operand, int width = 32) {   \
        return gpuimg_host::shuffle<gpuimg_host::Shuffle::KIND>(mask, value, operand, width); \
    }
GPUIMG_SHUFFLE(__shfl_sync, INDEX)
GPUIMG_SHUFFLE(__shfl_up_sync, UP)
GPUIMG_SHUFFLE(__shfl_down_sync, DOWN)
GPUIMG_SHUFFLE(__shfl_xor_sync, XOR)

inline void __syncwarp(unsigned mask = ~0u) { gpuimg_host::context->meet_warp(gpuimg_host::context, mask, 0); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
    const gpuimg_host::Exchange* const met = gpuimg_host::context->meet_warp(gpuimg_host::context, mask, vote != 0);
    unsigned votes = 0;
    for (int lane = 0; lane < 32; lane++) votes |= unsigned(met->values[lane] & 1) << lane;
    return votes & mask & met->live_lanes;
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

// Threads run one at a time here, and CUDA too may report any subset of a warp that holds the caller.
inline unsigned __activemask() { return 1u << gpuimg_host::context->lane; }

template <class T> inline unsigned __match_any_sync(unsigned mask, T value) {
    gpuimg_host::Word word = 0;
    __builtin_memcpy(&word, &value, sizeof(T));
    const gpuimg_host::Exchange* const met = gpuimg_host::context->meet_warp(gpuimg_host::context, mask, word);
    unsigned same = 0;
    for (int lane = 0; lane < 32; lane++) same |= unsigned(met->values[lane] == word) << lane;
    return same & mask & met->live_lanes;
}
