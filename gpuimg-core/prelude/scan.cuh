// Sums, extremes and prefix sums over a warp or a one-dimensional block. All its threads make each call.
#pragma once
#include "gpuimg/base.cuh"

// From Ampere on, a warp reduces integers in one instruction.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define GPUIMG_WARP_REDUCTION(name, instruction, combined) \
    GPUIMG_FN u32 name(u32 a) { return instruction(ALL_LANES, a); }
#else
#define GPUIMG_WARP_REDUCTION(name, instruction, combined)       \
    GPUIMG_FN u32 name(u32 a) {                                  \
        GPUIMG_FOR(step, 5) {                                    \
            const u32 b = __shfl_xor_sync(ALL_LANES, a, 1 << step); \
            a = combined;                                        \
        }                                                        \
        return a;                                                \
    }
#endif

namespace gpuimg {

GPUIMG_FN int lane_index() { return threadIdx.x % 32; }
GPUIMG_FN int warp_index() { return threadIdx.x / 32; }
// A mask of the lanes before this one.
GPUIMG_FN u32 earlier_lanes() { return (1u << lane_index()) - 1; }

GPUIMG_WARP_REDUCTION(warp_sum, __reduce_add_sync, a + b)
GPUIMG_WARP_REDUCTION(warp_min, __reduce_min_sync, min(a, b))
GPUIMG_WARP_REDUCTION(warp_max, __reduce_max_sync, max(a, b))

// The sum of `value` over the lanes up to and including this one.
template <class T> GPUIMG_FN T warp_inclusive_sum(T value) {
    GPUIMG_FOR(step, 5) {
        const T earlier = __shfl_up_sync(ALL_LANES, value, 1 << step);
        if (lane_index() >= 1 << step) value += earlier;
    }
    return value;
}

// The sum of `value` over the threads before this one. Only the first SCANNERS threads, whole warps, take
// part and get a result. A barrier must come between two calls with the same SCANNERS.
template <int SCANNERS> GPUIMG_FN u32 block_exclusive_sum(u32 value) {
    const bool scans = threadIdx.x < SCANNERS;
    u32 through = scans ? warp_inclusive_sum(value) : 0;
    if constexpr (SCANNERS > 32) {
        __shared__ u32 warp_totals[SCANNERS / 32];
        if (scans && lane_index() == 31) warp_totals[warp_index()] = through;
        __syncthreads();
        if (scans) through += warp_sum(lane_index() < warp_index() ? warp_totals[lane_index()] : 0);
    }
    return through - value;
}

// Replaces `low` by the least of the block's, and `high` by the greatest. A barrier must come between two calls.
template <int THREAD_COUNT> GPUIMG_FN void block_min_max(u32& low, u32& high) {
    __shared__ uint2 of_warp[THREAD_COUNT / 32];
    const uint2 mine = make_uint2(warp_min(low), warp_max(high));
    if (lane_index() == 0) of_warp[warp_index()] = mine;
    __syncthreads();
    const uint2 theirs = of_warp[lane_index() % (THREAD_COUNT / 32)];
    low = warp_min(theirs.x), high = warp_max(theirs.y);
}

}  // namespace gpuimg
